-- crumple test examples/heist/test.lua
local FIRE, PLANT, HOOK = 1, 2, 4

local function begun()
  local test = playtest("heist.toml")
  local ann, bob = test:join("ann"), test:join("bob")
  test:step(190)
  assert(test.game:data("phase") == "play")
  return test, test:player(ann), test:player(bob)
end

local function press(test, player, input)
  test:input(player, input)
  test:step(3)
  test:input(player, {})
end

function test_the_crew_blow_the_vault_and_tow_the_safe_home()
  local test, ann, bob = begun()
  local game = test.game
  local hideout = test:own_data(ann).hideout
  assert(ann.team == "crew" and hideout and not test:own_data(bob).hideout, "only the crew know the hideout")

  game:teleport(ann.seat, { 0, 0, -6 })
  test:step(5)
  press(test, ann, { aim = { 0, -0.4 }, buttons = PLANT })
  test:input(ann, { walk = { 0.6, -0.8 } })
  test:restart()
  test:step(200)
  assert(test:events("break")[1].cause.by == ann.seat)
  test:input(ann, {})
  test:step(120)
  assert(game:inspect("bank.back.2").standing < 0.6 and test:own_data(ann).health == "100")

  local safe = game:find("safe").position
  game:teleport(ann.seat, { safe[1], safe[2] + 0.6, safe[3] })
  test:step(5)
  press(test, ann, { buttons = HOOK })
  game:teleport(ann.seat, { 2, 0, -22 })
  test:step(600)
  assert(game:find("safe").position[3] < -12, "the winch pulls the safe out")

  local goal = game:find(hideout).position
  game:command { enter = { target = ann.seat, vehicle = "van" } }
  for _ = 1, 200 do
    local van = game:find("van")
    local heading = 2 * math.atan(van.rotation[2], van.rotation[4])
    local turn = (math.atan(goal[1] - van.position[1], goal[3] - 6 - van.position[3]) - heading + math.pi) % (2 * math.pi) - math.pi
    test:input(ann, { throttle = 0.7, steer = -2 * turn })
    test:step(10)
    if game:data("phase") ~= "play" then break end
  end
  assert(game:data("round/winner") == "crew" and game:integer("score/crew") == 10)

  test:input(ann, {})
  test:step(320)
  assert(game:integer("round") == 2 and game:inspect("bank.back.2").standing == 1 and not game:find("cable"))
  assert(math.abs(game:find("safe").position[3] + 2.4) < 0.01 and not game:inspect(ann.seat).vehicle)
end

function test_a_head_shot_is_credited_and_keeps_a_player_down()
  local test, ann, bob = begun()
  local game = test.game
  game:teleport(ann.seat, { 20, 0, 0 })
  game:teleport(bob.seat, { 20, 0, 10 })
  test:step(5)
  press(test, ann, { aim = { 0, 0.008 }, buttons = FIRE })
  assert(test:own_data(bob).health == "0" and game:integer("kills/" .. ann.seat) == 1)

  for _ = 1, 10 do
    press(test, bob, { jump = true })
    test:step(30)
  end
  assert(game:inspect(bob.seat).down, "jumping gets a living player up, but not this one")
  test:step(180)
  assert(not game:inspect(bob.seat).down and test:own_data(bob).health == "100")
  assert(game:find(bob.seat).position[3] > 17, "they come back at their base")
end

function test_nobody_moves_during_the_countdown()
  local test = playtest("heist.toml")
  local ann = test:join("ann")
  test:step(2)
  local start = test.game:find(test:player(ann).seat).position[1]
  test:input(ann, { walk = { 1, 0 } })
  test:step(170)
  assert(math.abs(test.game:find(test:player(ann).seat).position[1] - start) < 0.01)
  test:step(70)
  assert(test.game:find(test:player(ann).seat).position[1] > start + 3)
end
