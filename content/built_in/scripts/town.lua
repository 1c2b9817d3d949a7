-- The town's game. One building at a time is condemned, and gets yellow marks. Those on foot set a charge at each, and the
-- last one starts the fuse. Drivers race from crossing to crossing. When every building is down, the town is put up again.
--
-- Button 0 fires a rifle, and button 1 sets a charge at a mark.
--
-- Each player's `goal` says where to go next, and bots go by it. Nothing is kept in a variable, so a restart loses nothing.

settings = { fuse_seconds = 5, pause_seconds = 15, extra_seats = 0 }
wanted_events = { "input" }

local FIRE, PLANT = 1, 2
local REACH, BLOCK, LANE = 3, 60, 3
local SETTLING_SECONDS, ERRAND_SECONDS, LAP_SECONDS, LAST_CHARGE_SECONDS = 8, 20, 40, 25

local function level_distance(a, b) return math.sqrt((a[1] - b[1]) ^ 2 + (a[3] - b[3]) ^ 2) end

local function facing_of(rotation)
  local x, y, z, w = table.unpack(rotation)
  return 2 * (x * z + w * y), 1 - 2 * (x * x + y * y)
end

local function nearest(game, names, place)
  local best, least = nil, math.huge
  for _, name in ipairs(names) do
    local metres = level_distance(game:find(name).position, place)
    if metres < least then best, least = name, metres end
  end
  return best, least
end

local function set_goal(game, player, place, button)
  local goal = place and string.format("%.1f %.1f %.1f", place[1], place[2], place[3])
  game:set_player_data(player, "goal", goal and button and goal .. " " .. button or goal)
end

local function goal_of(game, player)
  local x, y, z = game:player_data(player, "goal"):match("^(%S+) (%S+) (%S+)")
  return x and { tonumber(x), tonumber(y), tonumber(z) }
end

local function score(game, player, points)
  game:set_player_data(player, "points", (tonumber(game:player_data(player, "points")) or 0) + points)
end

local function team(game, name)
  local members = {}
  for _, player in ipairs(game:players()) do
    if player.team == name and game:find(player.seat) then members[#members + 1] = player end
  end
  return members
end

-- Demolition

local function is_standing(game, door)
  local roof = game:inspect(door:gsub("door$", "roof") .. "")
  local place = roof and game:find(roof.bodies[1] or "")
  return place and roof.standing > 0.5 and place.position[2] > place.origin.position[2] - 1
end

-- The first round takes out the front and most of each side, to topple it. A second takes out the back.
local function mark_walls(game, door, round)
  local front = game:find(door)
  local half_width = front.tags[2] == "narrow" and 4 or 6
  local spots = { { -half_width - 0.1, -2.3, 90 }, { half_width + 0.1, -2.3, 90 }, { -half_width - 0.1, -5.6, 90 }, { half_width + 0.1, -5.6, 90 } }
  if round > 1 then spots = {} end
  for x = 2 - half_width, half_width, 4 do spots[#spots + 1] = { x, round > 1 and -8.55 or 0.25, 0 } end
  local origin, sine, cosine = front.origin.position, facing_of(front.origin.rotation)
  for index, spot in ipairs(spots) do
    game:command { place = { name = "mark " .. index, prefab = "mark", rotation = { 0, math.deg(math.atan(sine, cosine)) + spot[3], 0 },
      position = { origin[1] + spot[1] * cosine + spot[2] * sine, 1.3, origin[3] - spot[1] * sine + spot[2] * cosine } } }
  end
  game:set_private("round", round)
end

local function condemn(game)
  local standing, walkers = {}, team(game, "walkers")
  for _, door in ipairs(game:entities("building")) do
    if game:private("done " .. door) == "" and is_standing(game, door) then standing[#standing + 1] = door end
  end
  if #standing == 0 then
    if game:is_draining() then return game:finish("the town is down, and the server is closing") end
    for _, key in ipairs(game:private_keys("done ")) do game:set_private(key, nil) end
    game:reset_scene()
    return game:set_timer("condemn", settings.pause_seconds)
  end
  local near = #walkers > 0 and game:find(walkers[math.random(#walkers)].seat).position or { 0, 0, 0 }
  local door = nearest(game, standing, near)
  game:set_data("condemned", (door:gsub("%.door$", "")))
  game:broadcast(game:data("condemned") .. " is condemned")
  mark_walls(game, door, 1)
end

-- Each mark is one walker's errand. Whoever is too slow has to leave it to another.
local function hand_out_marks(game)
  local idle, players, taken = {}, {}, {}
  for _, player in ipairs(team(game, "walkers")) do
    local mark = game:private("errand " .. player.id)
    if mark == "" then
      idle[#idle + 1], players[player.seat] = player.seat, player
    elseif game:find(mark) and game:seconds_left("errand " .. player.id) then
      taken[mark] = true
    else
      game:set_private("errand " .. player.id, nil)
      set_goal(game, player, nil)
    end
  end
  for _, mark in ipairs(game:entities("mark")) do
    local place = game:find(mark).position
    local seat = not taken[mark] and nearest(game, idle, place)
    if seat then
      for index = #idle, 1, -1 do
        if idle[index] == seat then table.remove(idle, index) end
      end
      game:set_private("errand " .. players[seat].id, mark)
      game:set_timer("errand " .. players[seat].id, ERRAND_SECONDS)
      set_goal(game, players[seat], place, 1)
    end
  end
end

local function clear_the_site(game)
  local site = game:find(game:data("condemned") .. ".storey.1.floor").origin.position
  for _, player in ipairs(team(game, "walkers")) do
    local place = game:find(player.seat).position
    local metres = math.max(level_distance(place, site), 1)
    game:set_private("errand " .. player.id, nil)
    set_goal(game, player, metres < 25 and { site[1] + (place[1] - site[1]) * 30 / metres, 0, site[3] + (place[3] - site[3]) * 30 / metres })
  end
end

local function light_fuse(game)
  game:cancel_timer("last charge")
  game:broadcast("Stand clear of " .. game:data("condemned"))
  game:set_integer("round/ends", game:tick() + math.floor(settings.fuse_seconds * game:tick_rate()))
  game:set_timer("fuse", settings.fuse_seconds)
  clear_the_site(game)
end

local function remove_all(game, tag)
  for _, name in ipairs(game:entities(tag)) do game:remove(name) end
end

local function plant(game, player)
  local marks = game:entities("mark")
  local mark, metres = nearest(game, marks, game:find(player.seat).position)
  if not mark or metres > REACH or game:inspect(player.seat).down then return end
  local pose, charge = game:find(mark), mark:gsub("mark", "charge")
  game:command { { remove = { target = mark } }, { place = { name = charge, prefab = "charge", position = pose.position, rotation = pose.rotation } } }
  game:set_private(charge, player.seat)
  score(game, player, 10)
  if #marks == 1 then return light_fuse(game) end
  -- A mark may be buried, so the charges do not wait for it for ever.
  game:set_timer("last charge", LAST_CHARGE_SECONDS)
end

local function detonate(game)
  for _, charge in ipairs(game:entities("charge")) do
    local planter = game:private(charge)
    game:command { explode = { position = game:find(charge).position, inner_radius = 2.2, outer_radius = 2.7, impulse = 7000,
      by = game:find(planter) and planter } }
    game:remove(charge)
  end
  game:set_data("round/ends", nil)
  game:set_timer("settled", SETTLING_SECONDS)
end

local function inspect_the_site(game)
  local door = game:data("condemned") .. ".door"
  for _, player in ipairs(team(game, "walkers")) do set_goal(game, player, nil) end
  if is_standing(game, door) and game:private("round") == "1" then return mark_walls(game, door, 2) end
  if not is_standing(game, door) then
    game:set_integer("score/buildings", game:integer("score/buildings") + 1)
    game:broadcast(game:data("condemned") .. " is down")
  end
  game:set_private("done " .. door, 1)
  game:set_data("condemned", nil)
  game:set_timer("condemn", settings.pause_seconds)
end

local function watch_the_site(game)
  if #game:entities("mark") == 0 or is_standing(game, game:data("condemned") .. ".door") then return hand_out_marks(game) end
  -- It has fallen late, or a neighbour has brought it down.
  game:cancel_timer("last charge")
  remove_all(game, "mark")
  remove_all(game, "charge")
  inspect_the_site(game)
end

-- The race

local function is_crossing(x, z) return math.abs(x) <= 2 * BLOCK and z >= -2 * BLOCK and z <= BLOCK end

-- It keeps to the right, and never turns back.
local function send_on(game, player, car)
  local place, ahead_x, ahead_z = car.position, facing_of(car.rotation)
  local x, z = math.floor(place[1] / BLOCK + 0.5) * BLOCK, math.min(math.floor(place[3] / BLOCK + 0.5), 1) * BLOCK
  local ways = {}
  for _, way in ipairs { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } } do
    if is_crossing(x + way[1] * BLOCK, z + way[2] * BLOCK) and way[1] * ahead_x + way[2] * ahead_z > -0.7 then ways[#ways + 1] = way end
  end
  local way, length = { 0, 0 }, BLOCK
  if level_distance(place, { x, 0, z }) > 12 or #ways == 0 then
    -- Between two crossings: to the one ahead, if it is on the street.
    way, length = math.abs(ahead_x) > math.abs(ahead_z) and { ahead_x > 0 and 1 or -1, 0 } or { 0, ahead_z > 0 and 1 or -1 }, 0
    if (x - place[1]) * way[1] + (z - place[3]) * way[2] < 0 and is_crossing(x + way[1] * BLOCK, z + way[2] * BLOCK) then length = BLOCK end
  else
    way = ways[math.random(#ways)]
  end
  set_goal(game, player, { x + way[1] * length - way[2] * LANE, 0, z + way[2] * length + way[1] * LANE })
  game:set_timer("lap " .. player.id, LAP_SECONDS)
end

local function watch_driver(game, player)
  local car, goal = game:find(player.seat), goal_of(game, player)
  if not goal then
    send_on(game, player, car)
  elseif level_distance(car.position, goal) < 7 then
    score(game, player, 1)
    send_on(game, player, car)
  elseif not game:seconds_left("lap " .. player.id) and level_distance(car.velocity, { 0, 0, 0 }) < 1 then
    -- It is late and at a standstill, so it is wrecked, overturned or buried.
    if game:respawn(player.seat) then set_goal(game, player, nil) end
  end
end

-- What the rules are told

function on_start(game)
  game:set_timer("condemn", 1)
  game:set_timer("walkers", 1, true)
  game:set_timer("drivers", 0.2, true)
end

function on_timer(game, timer)
  if timer == "drivers" then
    for _, player in ipairs(team(game, "drivers")) do watch_driver(game, player) end
  elseif timer == "walkers" then
    if not game:seconds_left("fuse") then watch_the_site(game) end
    for _, player in ipairs(game:players()) do
      if player.seat ~= "" and not game:find(player.seat) then game:respawn(player.seat) end
    end
  elseif timer == "condemn" then
    condemn(game)
  elseif timer == "last charge" then
    remove_all(game, "mark")
    light_fuse(game)
  elseif timer == "fuse" then
    detonate(game)
  elseif timer == "settled" then
    inspect_the_site(game)
  end
end

-- Extra seats stand along the outer streets: five on foot for every three cars, as in the scene.
function on_seat_wanted(game, player)
  local count = tonumber(game:private("extra seats")) or 0
  if count >= settings.extra_seats then return end
  local name, drives, row = "extra " .. count + 1, count % 8 % 2 == 1 and count % 8 < 7, count // 8
  local x = ({ -120, 120, -60, 60 })[row % 4 + 1]
  game:command { place = { name = name, prefab = drives and "car" or "person",
    position = { x + (drives and -LANE or 8), 0, -116 + row // 4 * 28 + count % 8 * 3.4 } } }
  game:assign_seat(player, name)
  game:set_private("extra seats", count + 1)
end

function on_join(game, player)
  local seat = player.seat ~= "" and game:find(player.seat)
  if not seat then return end
  local drives = seat.kind == "vehicle"
  game:set_team(player, drives and "drivers" or "walkers")
  game:send(player, drives and "Race to your goal, a crossing, for points" or "Set a charge at each yellow mark, with V")
end

function on_leave(game, player) game:set_private("errand " .. player.id, nil) end

function on_event(game, event)
  if event.buttons & PLANT == 0 then return end
  for _, player in ipairs(team(game, "walkers")) do
    if player.seat == event.entity then plant(game, player) end
  end
end

function on_input(game, player, input)
  if input.buttons & FIRE == 0 or player.team ~= "walkers" or game:seconds_left("reload " .. player.id) then return end
  game:set_timer("reload " .. player.id, 1)
  local aim, person = input.aim, game:inspect(player.seat)
  if not aim or not person or person.down or person.vehicle then return end
  local feet, level = game:find(player.seat).position, math.cos(aim[2]) * 150
  local eye = { feet[1], feet[2] + ({ stand = 1.6, crouch = 1.05, prone = 0.45 })[person.posture], feet[3] }
  game:command { shot = { from = eye, to = { eye[1] + math.sin(aim[1]) * level, eye[2] + math.sin(aim[2]) * 150, eye[3] + math.cos(aim[1]) * level },
    by = player.seat, damage = 25, impulse = 8 }, seen_by = player.seat }
end
