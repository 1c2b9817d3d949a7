-- A heist. The crew blow the vault open, and winch its safe to a hideout that only they are told of. The guards win if
-- the time runs out first. Each bag of money that reaches the hideout is worth a point.
--
-- Button 0 fires, button 1 plants a charge, and button 2, beside the safe, hooks it to a getaway car.
--
-- Nothing here is remembered in a variable: it is all in the game's data and timers, so a restart loses none of it.

settings = { round_seconds = 240, countdown_seconds = 3, respawn_seconds = 8, fuse_seconds = 3, team_size = 16 }
wanted_events = { "input", "shot", "explosion", "ragdoll", "sensor" }

local FIRE, PLANT, HOOK = 1, 2, 4
local BASES = { crew = { 0, 0, -32 }, guards = { 0, 0, 18 } }
local FACING = { crew = { 0, 0, 0 }, guards = { 0, 180, 0 } }
local LIMB_DAMAGE = { head = 100, neck = 70 }
local CHARGES_EACH = 2

local function distance(a, b)
  return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + (a[3] - b[3]) ^ 2)
end

local function along(from, aim, metres)
  local level = math.cos(aim[2]) * metres
  return { from[1] + math.sin(aim[1]) * level, from[2] + math.sin(aim[2]) * metres, from[3] + math.cos(aim[1]) * level }
end

local function player_in(game, seat)
  for _, player in ipairs(game:players()) do
    if player.seat == seat then return player end
  end
end

local function add(game, key, amount) game:set_integer(key, game:integer(key) + amount) end
local function own(game, player, key) return tonumber(game:player_data(player, key)) or 0 end
local function is_playing(game) return game:data("phase") == "play" end

local function unique_name(game, stem)
  local number = (tonumber(game:private("names")) or 0) + 1
  game:set_private("names", number)
  return stem .. " " .. number
end

-- Health

local function revive(game, player)
  game:set_player_data(player, "health", 100)
  game:cancel_timer("revive " .. player.seat)
  game:unlock(player.seat)
  game:respawn(player.seat)
end

local function lay_low(game, player)
  game:command { ragdoll = { target = player.seat } }
  game:lock(player.seat, {}, settings.respawn_seconds)
  game:set_timer("revive " .. player.seat, settings.respawn_seconds)
end

local function hurt(game, victim, amount, by)
  local health = own(game, victim, "health")
  local attacker = by and player_in(game, by)
  local is_friendly = attacker and attacker.team == victim.team and attacker.id ~= victim.id
  if health <= 0 or amount < 1 or is_friendly or not is_playing(game) then return end
  health = math.max(health - math.floor(amount), 0)
  game:set_player_data(victim, "health", health)
  if health > 0 then return end
  lay_low(game, victim)
  if attacker and attacker.team ~= victim.team then add(game, "kills/" .. attacker.seat, 1) end
  game:broadcast((attacker and attacker.seat or "Bad luck") .. " has downed " .. victim.seat)
end

-- Rounds

local function equip(game, player)
  game:set_player_data(player, "health", 100)
  game:set_player_data(player, "charges", player.team == "crew" and CHARGES_EACH or 0)
end

local function begin_round(game)
  for _, person in ipairs(game:entities("person")) do
    if not player_in(game, person) then game:remove(person) end
  end
  for _, key in ipairs(game:private_keys("charge ")) do game:set_private(key, nil) end
  game:reset_scene()
  for _, player in ipairs(game:players()) do
    if player.seat ~= "" then
      equip(game, player)
      game:cancel_timer("revive " .. player.seat)
      game:lock(player.seat, {}, settings.countdown_seconds)
    end
  end
  local hideouts = { "west.zone", "east.zone" }
  game:set_team_data("crew", "hideout", hideouts[math.random(#hideouts)])
  add(game, "round", 1)
  game:set_data("phase", "countdown")
  game:set_timer("go", settings.countdown_seconds)
end

local function end_round(game, winners)
  add(game, "score/" .. winners, 10)
  game:set_data("round/winner", winners)
  game:set_data("round/ends", nil)
  game:set_data("phase", "over")
  game:broadcast("The " .. winners .. " win the round")
  game:cancel_timer("time up")
  game:set_timer("next round", 5)
end

function on_timer(game, timer)
  if timer == "go" then
    game:set_data("phase", "play")
    game:set_integer("round/ends", game:tick() + math.floor(settings.round_seconds * game:tick_rate()))
    game:set_timer("time up", settings.round_seconds)
    game:broadcast("Go")
  elseif timer == "time up" then
    end_round(game, "guards")
  elseif timer == "next round" then
    if game:is_draining() then game:finish("the server is closing") else begin_round(game) end
  elseif timer:find("^revive ") then
    local player = player_in(game, timer:sub(#"revive " + 1))
    if player then revive(game, player) end
  elseif game:private(timer) ~= "" then
    local planter = game:private(timer)
    game:set_private(timer, nil)
    game:command { explode = { position = game:find(timer).position, inner_radius = 1.8, outer_radius = 4.5,
      impulse = 1500, by = game:find(planter) and planter } }
    game:remove(timer)
  end
end

-- Players

function on_seat_wanted(game, player)
  local sizes = { crew = 0, guards = 0 }
  for _, person in ipairs(game:data_keys("team/")) do sizes[game:data(person)] = sizes[game:data(person)] + 1 end
  local team = player.team ~= "" and player.team or sizes.guards < sizes.crew and "guards" or "crew"
  if sizes[team] >= settings.team_size then return end
  local seat, base, place = unique_name(game, team), BASES[team], sizes[team]
  game:command { place = { name = seat, prefab = team, rotation = FACING[team],
    position = { base[1] + place % 8 * 1.5 - 5, base[2], base[3] + place // 8 * 1.5 } } }
  game:assign_seat(player, seat)
  game:set_data("team/" .. seat, team)
end

-- This is also called for each who is back after a restart.
function on_join(game, player)
  if player.seat == "" then return end
  player.team = game:data("team/" .. player.seat)
  game:set_team(player, player.team)
  game:set_data("driver/" .. player.seat, player.name)
  local health = game:player_data(player, "health")
  if health == "" then equip(game, player) end
  -- Leaving and coming back is no way to get up sooner.
  if health == "0" and not game:seconds_left("revive " .. player.seat) then lay_low(game, player) end
  if game:data("phase") == "" then begin_round(game) end
end

function on_leave(game, player)
  if player.seat == "" then return end
  for _, key in ipairs { "team/", "driver/", "kills/" } do game:set_data(key .. player.seat, nil) end
  game:cancel_timer("revive " .. player.seat)
  game:cancel_timer("reload " .. player.seat)
  game:unlock(player.seat)
  game:remove(player.seat)
end

-- What the buttons do

-- Nil for someone who is down.
local function eye_of(game, seat)
  local details = game:inspect(seat)
  if not details or details.down then return end
  local feet, heights = game:find(seat).position, { stand = 1.6, crouch = 1.05, prone = 0.45 }
  return { feet[1], feet[2] + (details.vehicle and 0.9 or heights[details.posture]), feet[3] }
end

local function fire(game, player, eye, aim)
  game:command { shot = { from = eye, to = along(eye, aim, 150), by = player.seat, damage = 25, impulse = 15 },
    seen_by = player.seat }
end

local function plant(game, player, eye, aim)
  local spot = own(game, player, "charges") > 0 and game:raycast(eye, along(eye, aim, 3), player.seat)
  if not spot then return end
  local charge = unique_name(game, "charge")
  local position = { spot.point[1] + spot.normal[1] * 0.1, spot.point[2] + spot.normal[2] * 0.1, spot.point[3] + spot.normal[3] * 0.1 }
  game:command { place = { name = charge, prefab = "charge", position = position } }
  game:set_player_data(player, "charges", own(game, player, "charges") - 1)
  game:set_private(charge, player.seat)
  game:set_timer(charge, settings.fuse_seconds)
  game:set_timer("reload " .. player.seat, 1)
end

local function hook(game, seat)
  local safe = game:find("safe")
  if not safe or distance(game:find(seat).position, safe.position) > 2.5 then return end
  local nearest, least = nil, 30
  for _, car in ipairs(game:entities("getaway")) do
    local metres = distance(game:find(car).position, safe.position)
    if metres < least then nearest, least = car, metres end
  end
  if not nearest then return end
  game:remove("cable")
  game:command {
    { attach = { name = "cable", body = "safe", to = nearest, to_point = { 0, 0.5, -2.2 }, winch = { min = 3, speed = 2 } } },
    { wind = { target = "cable", length = 3 } },
    { drive = { target = nearest, handbrake = true, brake = 1 } },
  }
end

function on_input(game, player, input)
  local buttons = input.buttons
  if buttons & (FIRE | PLANT) == 0 or not is_playing(game) or game:seconds_left("reload " .. player.seat) then return end
  game:set_timer("reload " .. player.seat, 0.25)
  local eye, aim = eye_of(game, player.seat), input.aim
  if not eye or not aim then return end
  if buttons & PLANT ~= 0 then plant(game, player, eye, aim) else fire(game, player, eye, aim) end
end

-- What happens in the world

local heard = {}

function heard.input(game, event)
  if event.buttons & HOOK ~= 0 and game:data("team/" .. event.entity) == "crew" then hook(game, event.entity) end
end

function heard.shot(game, event)
  local victim = event.limb ~= "" and player_in(game, event.hit)
  if victim then hurt(game, victim, LIMB_DAMAGE[event.limb] or event.damage, event.by) end
end

function heard.explosion(game, event)
  for _, entity in ipairs(game:overlap { shape = { sphere = event.outer_radius }, position = event.position }) do
    local victim = game:data("team/" .. entity) ~= "" and player_in(game, entity)
    if victim then
      hurt(game, victim, 150 * (1 - distance(game:find(entity).position, event.position) / event.outer_radius), event.by)
    end
  end
end

-- Falls, cars and falling roofs. Whoever drives the car is to blame.
function heard.ragdoll(game, event)
  local victim = event.down and event.cause ~= "command" and event.cause ~= "blast" and player_in(game, event.entity)
  if not victim then return end
  local culprit = event.by and game:inspect(event.by)
  hurt(game, victim, event.speed * 5, culprit and culprit.occupants[1] and culprit.occupants[1].entity)
end

function heard.sensor(game, event)
  if not event.entered or not is_playing(game) or event.sensor ~= game:team_data("crew", "hideout") then return end
  if event.entity == "safe" then
    end_round(game, "crew")
  elseif event.entity and event.entity:find("^bag") and game:remove(event.entity) then
    add(game, "score/crew", 1)
  end
end

function on_event(game, event) heard[event.type](game, event) end
