-- crumple test test.lua

function test_a_car_scores_by_driving_through_a_wall()
  local test = playtest("game.toml")
  local ann = test:join("ann")
  test:input(ann, { throttle = 1 })
  test:step(5 * 60)
  assert(test.game:integer("score/car.1") > 0)
  assert(test:messages(ann)[1] == "Knock the walls down!")
end

function test_a_new_round_rebuilds_the_walls()
  local test = playtest("game.toml")
  test:step(1)
  test.game:command { explode = { position = { -18, 1, 24 }, outer_radius = 4, impulse = 8000 } }
  test.game:set_timer("round", 1)
  test:step(30)
  assert(test.game:inspect("wall.1").standing < 1)
  test:step(40)
  assert(test.game:inspect("wall.1").standing == 1)
end
