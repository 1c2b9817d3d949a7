-- Each brick that a car knocks out of a wall scores a point. `crumple play` loads this again whenever you save it.

-- The scene's [rules] can change these.
settings = { round_seconds = 60 }

---@param game crumple.Game
function on_start(game)
  game:set_timer("round", settings.round_seconds, true)
end

---@param game crumple.Game
---@param player crumple.Player
function on_join(game, player)
  game:send(player, "Knock the walls down!")
end

---@param game crumple.Game
---@param event crumple.Event
function on_event(game, event)
  local by = event.type == "break" and event.cause.by
  local striker = by and game:find(by)
  if striker and striker.kind == "vehicle" then
    game:set_integer("score/" .. by, game:integer("score/" .. by) + 1)
  end
end

---@param game crumple.Game
function on_timer(game)
  local winner, best = "Nobody", 0
  for _, car in ipairs(game:seats()) do
    if game:integer("score/" .. car) > best then winner, best = car, game:integer("score/" .. car) end
    game:set_data("score/" .. car, nil)
    game:lock(car, { "throttle" }, 2)
  end
  game:broadcast(winner .. " wins the round")
  game:reset_scene()
end
