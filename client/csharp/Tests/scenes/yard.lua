-- The tests' player asks for each of these by name. Any other message is sent back.
local actions = {
  crack = function(game)
    game:command { shot = { from = { 20.2, 1, -3 }, to = { 20.2, 1, 3 }, damage = 5, radius = 0.1 } }
  end,
  mend = function(game) game:repair("shop") end,
  dent = function(game)
    game:command { impact = { target = "car", point = { 0, 0.6, 2.2 }, direction = { 0, 0, -1 }, speed = 15 } }
  end,
  board = function(game) game:command { enter = { target = "wänderer", vehicle = "car", place = 1 } } end,
  move = function(game) game:change_scene("annex") end,
  finish = function(game) game:finish("time is up") end,
  fail = function() error("asked to fail") end,
}

function on_join(game, player)
  game:set_data("joined", player.name)
  game:set_player_data(player, "secret", "a\0b")
end

function on_message(game, player, message)
  if actions[message] then actions[message](game) else game:send(player, message) end
end
