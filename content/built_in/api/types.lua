---@meta
-- Made by scripts/generate_bindings.py from api/model.toml. Do not edit it.

---One of these forms.
---@class (exact) crumple.Shape
---@field box? number[] Full extents.
---@field sphere? number The radius.
---@field capsule? number[] The radius, and the length between the centres of its ends, along Y.
---@field cylinder? number[] The radius, and the length along Y.
---@field hull? number[][] The points that it wraps.

---It has one of speed, target and pose.
---@class (exact) crumple.Motor
---@field strength number Its greatest torque or force.
---@field speed? number In rad/s or m/s.
---@field target? number An angle or a travel.
---@field pose? number[] For a ball joint.
---@field frequency? number Of the spring that pulls to a target or a pose.
---@field damping_ratio? number

---Limits on winding a tether.
---@class (exact) crumple.Winch
---@field min? number
---@field max? number
---@field speed? number
---@field force? number It stalls under a greater pull.

---Makes a joint move with another.
---@class (exact) crumple.Coupling
---@field joint string
---@field ratio? number

---Where one limb departs from a ragdoll's defaults.
---@class (exact) crumple.LimbPose
---@field rotation? number[] From the rest pose, within its parent.
---@field power? number

---What an impulse from each source counts for.
---@class (exact) crumple.SourceScales
---@field object? number
---@field vehicle? number
---@field character? number
---@field ragdoll? number
---@field weapon? number
---@field explosion? number

---Why something broke.
---@class (exact) crumple.Cause
---@field kind? string A source, such as weapon or explosion; or load, joint or command.
---@field by? string For a load, whoever damaged the structure in the last 10 s.

---@class crumple.EntityPose
---@field position number[]
---@field rotation number[] [x, y, z, w]

---@class crumple.EntityState
---@field pose crumple.EntityPose Of its main body. One that has none stays where it was spawned.
---@field velocity number[]
---@field angular_velocity number[]
---@field origin crumple.EntityPose Where it was spawned.
---@field name string
---@field kind "body"|"breakable"|"vehicle"|"character"|"joint"|"water"|"flag"|"effect"
---@field tags string[]
---@field mass number Of its main body.
---@field asleep boolean
---@field position number[] That of its pose.
---@field rotation number[]

---@class crumple.RayResult
---@field entity? string
---@field point number[]
---@field normal number[]
---@field body string The entity's name, or ENTITY/PART.
---@field distance number
---@field surface string
---@field limb string Of a character.

---@class crumple.ZoneDamage
---@field name string
---@field level integer From 0.
---@field levels integer The highest that it can reach.

---@class crumple.WheelState
---@field name string As burst_tyre takes it.
---@field contact boolean
---@field burst boolean
---@field lost boolean

---@class crumple.Occupant
---@field entity? string
---@field place integer The driver's is 0.

---All about an entity that takes more work to find. What does not apply to its kind is 0 or empty.
---@class crumple.EntityDetails
---@field bodies string[] Its main body, and all that has come off.
---@field pieces integer Of a breakable, when it is whole.
---@field standing number The share of a breakable's mass that is still in its main body.
---@field damage number From 0 to 1: the worst zone's share of its levels, or what a breakable has lost.
---@field zones crumple.ZoneDamage[]
---@field engine_stopped boolean
---@field wheels crumple.WheelState[]
---@field occupants crumple.Occupant[]
---@field joints string[] Those that hold it now.
---@field vehicle? string What a character sits in.
---@field load? string What a character carries.
---@field down boolean A character is a ragdoll.
---@field posture "stand"|"crouch"|"prone"
---@field broken boolean Of a joint.
---@field length number Of a tether.

---@class crumple.Player
---@field id string It stays the same through lost connections, restarts and changes of scene.
---@field name string From the token. Empty for a guest.
---@field seat string Empty for a spectator.
---@field team string

---@class crumple.Input
---@field throttle number From -1 to 1.
---@field brake number From 0 to 1.
---@field steer number From -1 to 1; positive turns right.
---@field handbrake boolean
---@field boost boolean
---@field gear integer
---@field clutch number
---@field pitch number
---@field roll number
---@field buttons integer 16 bits, for the game's own use.
---@field axes number[] For the game's own use.
---@field walk number[] Shares of the run speed along the world's X and Z.
---@field jump boolean
---@field use boolean
---@field posture "stand"|"crouch"|"prone"
---@field aim? number[] A yaw from +Z toward +X and a pitch upward, in radians.
---@field sprint boolean
---@field mantle boolean
---@field grab boolean
---@field toss boolean
---@field next_place boolean

---Adds an undamaged copy of an entity, with its looks and tags.
---@class (exact) crumple.commands.Spawn
---@field name string
---@field like string
---@field position? number[]
---@field rotation? number[]
---@field velocity? number[]
---@field angular_velocity? number[] In rad/s.
---@field colour? string|integer[]

---Adds the entities of one of the scene's prefabs.
---@class (exact) crumple.commands.Place
---@field name string
---@field prefab string
---@field position? number[]
---@field rotation? number[]
---@field colour? string|integer[]
---@field tags? string[] Beside the prefab's own.

---Removes an entity with all its pieces.
---@class (exact) crumple.commands.Remove
---@field target string

---Moves it at once. It keeps its velocity.
---@class (exact) crumple.commands.Teleport
---@field target string
---@field position number[]
---@field rotation? number[]

---@class (exact) crumple.commands.SetVelocity
---@field target string
---@field velocity? number[]
---@field angular_velocity? number[] In rad/s.

---Changes a plain body or a vehicle. What is left out stays as it is.
---@class (exact) crumple.commands.SetBody
---@field target string
---@field mass? number
---@field friction? number
---@field restitution? number
---@field layers? integer[] The layers that it is in, from 0 to 31.
---@field collides_with? integer[] The layers that it meets.
---@field group? integer Bodies that share one other than 0 never meet.

---@class (exact) crumple.commands.SetGravity
---@field gravity number[] In m/s².

---Does the damage of a hit at the surface nearest the point, and pushes nothing.
---@class (exact) crumple.commands.Impact
---@field target string
---@field point number[]
---@field direction number[]
---@field speed number
---@field by? string Whom its events name.

---Damages and pushes, falling to nothing between the radii.
---@class (exact) crumple.commands.Explode
---@field position number[]
---@field inner_radius? number
---@field outer_radius number
---@field impulse number In N s on each m² that faces it.
---@field by? string Whom its events name.

---@class (exact) crumple.commands.Repair
---@field target string

---@class (exact) crumple.commands.Raycast
---@field from number[]
---@field to number[]
---@field collides_with? integer[] The layers that it meets. All by default.
---@field ignore? string Whose main body it passes through.
---@field id? integer Your own number, which the answer repeats.

---@class (exact) crumple.commands.Sweep
---@field shape crumple.Shape
---@field from number[]
---@field to number[]
---@field rotation? number[]
---@field collides_with? integer[] The layers that it meets. All by default.
---@field ignore? string Whose main body it passes through.
---@field id? integer Your own number, which the answer repeats.

---@class (exact) crumple.commands.Overlap
---@field shape crumple.Shape
---@field position number[]
---@field rotation? number[]
---@field collides_with? integer[] The layers that it meets. All by default.
---@field ignore? string Whose main body it passes through.
---@field id? integer Your own number, which the answer repeats.

---Sets public data. It has one of the two values, and an empty one removes the key.
---@class (exact) crumple.commands.SetData
---@field key string
---@field value? string
---@field value_base64? string

---Held until the vehicle's next.
---@class (exact) crumple.commands.Drive
---@field target string
---@field throttle? number From -1 to 1.
---@field brake? number From 0 to 1.
---@field steer? number From -1 to 1; positive turns right.
---@field handbrake? boolean
---@field boost? boolean
---@field gear? integer
---@field clutch? number
---@field pitch? number
---@field roll? number

---Multiples of what the vehicle's type says, from 0 to 10. One that is left out is 1.
---@class (exact) crumple.commands.TuneVehicle
---@field target string
---@field power? number
---@field grip? number
---@field brakes? number
---@field steering? number
---@field drag? number

---@class (exact) crumple.commands.BurstTyre
---@field target string
---@field part string

---Until it is repaired.
---@class (exact) crumple.commands.StopEngine
---@field target string

---@class (exact) crumple.commands.OpenPart
---@field target string
---@field part string

---@class (exact) crumple.commands.RemovePart
---@field target string
---@field part string

---@class (exact) crumple.commands.BreakOff
---@field target string
---@field group? string A name or an index. The root by default.

---@class (exact) crumple.commands.Delete
---@field target string
---@field group? string A name or an index. The root by default.

---@class (exact) crumple.commands.Damage
---@field target string
---@field group? string A name or an index. The root by default.
---@field amount number

---@class (exact) crumple.commands.Restore
---@field target string
---@field group? string A name or an index. The root by default.

---@class (exact) crumple.commands.Unlatch
---@field target string
---@field group? string A name or an index. The root by default.

---@class (exact) crumple.commands.StartAnimation
---@field target string
---@field group? string A name or an index. The root by default.

---@class (exact) crumple.commands.StopAnimation
---@field target string
---@field group? string A name or an index. The root by default.

---Pushes, breaks, dents or cracks the first thing on a ray.
---@class (exact) crumple.commands.Shot
---@field from number[]
---@field to number[]
---@field source? "object"|"vehicle"|"character"|"ragdoll"|"weapon"|"explosion"
---@field impulse? number In N s.
---@field damage? number
---@field radius? number Around the hit.
---@field by? string The shooter, whom it passes through.
---@field id? integer Your own number, which its events repeat.

---With an impulse, or with a force for some seconds. It breaks nothing.
---@class (exact) crumple.commands.Push
---@field target string
---@field part? string
---@field point? number[] The centre of mass by default.
---@field impulse? number[]
---@field force? number[]
---@field seconds? number

---@class (exact) crumple.commands.SetFlags
---@field target string
---@field flags? any One or a list of no_activation, no_breaking, no_damage, owned and sustained_contacts.

---Multipliers for every breakable.
---@class (exact) crumple.commands.TuneBreaking
---@field strength? number
---@field damage? number
---@field sources? crumple.SourceScales
---@field vehicle_curve? number[][] Pairs of a speed and a scale.

---@class (exact) crumple.commands.TunePreset
---@field name string
---@field toughness? number
---@field strength? number
---@field compression? number
---@field wear_threshold? number
---@field crack_radius? number

---@class (exact) crumple.commands.CapBreaks
---@field cap integer Parts that may come off in a tick. 0 lifts it.

---Bakes a breakable type, with the keys of a scene.
---@class (exact) crumple.commands.AddType
---@field name string
---@field type? any
---@field shape? any
---@field material? string
---@field fracture? any
---@field preset? any

---@class (exact) crumple.commands.SpawnBreakable
---@field name string
---@field type string One that add_type names.
---@field anchor? any A side, or a list of them.
---@field bonded? boolean
---@field flags? any
---@field position? number[]
---@field rotation? number[]
---@field velocity? number[]
---@field angular_velocity? number[] In rad/s.

---Says whom detail follows. A session does this itself.
---@class (exact) crumple.commands.SetPlayers
---@field entities? string[]

---Makes a joint, by default a rope.
---@class (exact) crumple.commands.Attach
---@field name string
---@field type? "fixed"|"hinge"|"ball"|"slider"|"rod"|"spring"|"rope"
---@field body string
---@field to? string The world, if there is none.
---@field position? number[] In the world.
---@field rotation? number[]
---@field body_part? string
---@field body_point? number[] In that entity's frame.
---@field to_part? string
---@field to_point? number[]
---@field axis? number[]
---@field limits? number[] The lowest and the highest.
---@field cone? number In degrees.
---@field friction? number
---@field motor? crumple.Motor
---@field gear? crumple.Coupling
---@field pulley? crumple.Coupling
---@field length? number
---@field stiffness? number
---@field damping? number
---@field winch? crumple.Winch
---@field rope? string What clients draw it as.
---@field break_force? number
---@field break_torque? number
---@field collide? boolean

---Winds a tether in or out. A speed of 0 stops it.
---@class (exact) crumple.commands.Wind
---@field target string
---@field length? number
---@field speed? number

---Breaks a joint.
---@class (exact) crumple.commands.Cut
---@field target string
---@field at? number The share of a rope that stays on its `to` end.

---@class (exact) crumple.commands.SetMotor
---@field target string
---@field motor? crumple.Motor With none, the joint has none.

---Held until the character's next.
---@class (exact) crumple.commands.Walk
---@field target string
---@field velocity? number[]
---@field jump? boolean
---@field posture? "stand"|"crouch"|"prone"
---@field aim? number[] A yaw from +Z toward +X and a pitch upward, in degrees.
---@field mantle? boolean

---@class (exact) crumple.commands.Enter
---@field target string
---@field vehicle? string The nearest by default.
---@field place? integer The driver's is 0. The first that is free by default.

---@class (exact) crumple.commands.ChangePlace
---@field target string
---@field place? integer The next that is free by default.

---@class (exact) crumple.commands.Leave
---@field target string

---@class (exact) crumple.commands.PickUp
---@field target string
---@field load? string The nearest by default.

---@class (exact) crumple.commands.Drop
---@field target string

---Throws what a character carries, along its aim.
---@class (exact) crumple.commands.Toss
---@field target string
---@field speed? number

---What is left out stays as it is.
---@class (exact) crumple.commands.TuneCharacter
---@field target string
---@field run_speed? number
---@field sprint_speed? number
---@field jump_height? number

---Lets a character fall, or changes its motors if it is down.
---@class (exact) crumple.commands.Ragdoll
---@field target string
---@field power? number The share of its strength that each motor has.
---@field limbs? table<string, crumple.LimbPose>

---@class (exact) crumple.commands.GetUp
---@field target string

---Plays one of a character's clips. With none, it stops the last.
---@class (exact) crumple.commands.Animate
---@field target string
---@field clip? string
---@field upper? boolean Only from the waist up.
---@field loop? boolean
---@field hold? boolean It stays in its last pose.
---@field speed? number
---@field power? number With what share of their strength a ragdoll's motors follow it.

---@class (exact) crumple.commands.AttachToBone
---@field target string
---@field body string A plain dynamic body.
---@field bone string
---@field position? number[]
---@field rotation? number[]

---@class (exact) crumple.commands.DetachFromBone
---@field target string
---@field body string

---Two bodies hit each other.
---@class crumple.events.Contact
---@field type "contact"
---@field tick integer
---@field a? string
---@field b? string
---@field body_a string
---@field body_b string
---@field point number[]
---@field normal number[] From a to b.
---@field speed number At which they were closing.
---@field impulse number
---@field surface_a string
---@field surface_b string

---@class crumple.events.Sensor
---@field type "sensor"
---@field tick integer
---@field sensor? string
---@field entity? string
---@field body string
---@field entered boolean False when it has left.

---A body has left the world's bounds, and is gone.
---@class crumple.events.OutOfBounds
---@field type "out_of_bounds"
---@field tick integer
---@field entity? string
---@field body string
---@field position number[]

---The answer to a raycast or a shot.
---@class crumple.events.Raycast
---@field type "raycast"
---@field tick integer
---@field hit? string
---@field body string
---@field point number[] The ray's end, after a miss.
---@field normal number[]
---@field distance number
---@field surface string
---@field id integer
---@field limb string

---@class crumple.events.Sweep
---@field type "sweep"
---@field tick integer
---@field hit? string
---@field body string
---@field point number[]
---@field normal number[]
---@field distance number
---@field surface string
---@field id integer

---@class crumple.events.Overlap
---@field type "overlap"
---@field tick integer
---@field hits string[]
---@field id integer

---@class crumple.events.Shot
---@field type "shot"
---@field tick integer
---@field by? string
---@field from number[]
---@field seen_tick integer The tick whose poses it met.
---@field hit? string
---@field body string
---@field limb string
---@field point number[]
---@field damage number
---@field id integer

---@class crumple.events.Explosion
---@field type "explosion"
---@field tick integer
---@field by? string
---@field position number[]
---@field inner_radius number
---@field outer_radius number
---@field impulse number

---A command changed nothing.
---@class crumple.events.Refused
---@field type "refused"
---@field tick integer
---@field command integer Its place among the tick's, if it got that far.
---@field reason string
---@field id integer Of a query or a shot.
---@field action string Such as explode.
---@field sender string scene, rules, admin, server or player:ID.

---Part of a breakable has come off.
---@class crumple.events.Break
---@field type "break"
---@field tick integer
---@field entity? string
---@field point number[]
---@field body string
---@field group integer
---@field cause crumple.Cause

---Nothing of a breakable is anchored any more.
---@class crumple.events.RootBreak
---@field type "root_break"
---@field tick integer
---@field entity? string
---@field cause crumple.Cause

---@class crumple.events.Damage
---@field type "damage"
---@field tick integer
---@field entity? string
---@field group integer
---@field amount number
---@field health number What is left.
---@field cause crumple.Cause

---A group has no health left.
---@class crumple.events.Death
---@field type "death"
---@field tick integer
---@field entity? string
---@field group integer
---@field cause crumple.Cause

---@class crumple.events.SustainedContact
---@field type "sustained_contact"
---@field tick integer
---@field entity? string
---@field group integer
---@field other? string
---@field point number[]
---@field force number

---Small pieces have left the simulation.
---@class crumple.events.Debris
---@field type "debris"
---@field tick integer
---@field entity? string
---@field groups integer[]
---@field placement any
---@field mass number

---A breakable's loose pieces are gone, to make room.
---@class crumple.events.Retire
---@field type "retire"
---@field tick integer
---@field entity? string

---@class crumple.events.Unlatch
---@field type "unlatch"
---@field tick integer
---@field entity? string
---@field group integer
---@field body string
---@field cause crumple.Cause

---A breakable's group or a vehicle's part has swung shut.
---@class crumple.events.Latch
---@field type "latch"
---@field tick integer
---@field entity? string
---@field group integer
---@field part string

---A bond is near its strength, or beyond it.
---@class crumple.events.Strain
---@field type "strain"
---@field tick integer
---@field entity? string
---@field group integer
---@field point number[]
---@field load number Its stress over its strength.

---@class crumple.events.Effect
---@field type "effect"
---@field tick integer
---@field entity? string
---@field group integer
---@field name string
---@field point number[]

---@class crumple.events.Dent
---@field type "dent"
---@field tick integer
---@field entity? string
---@field point number[]
---@field depth number Added since its last.
---@field by? string

---A damage zone has reached a higher level.
---@class crumple.events.Zone
---@field type "zone"
---@field tick integer
---@field entity? string
---@field zone string
---@field level integer
---@field point number[]
---@field depth number
---@field by? string

---@class crumple.events.Open
---@field type "open"
---@field tick integer
---@field entity? string
---@field part string
---@field body string

---@class crumple.events.Detach
---@field type "detach"
---@field tick integer
---@field entity? string
---@field part string
---@field body string

---@class crumple.events.Shatter
---@field type "shatter"
---@field tick integer
---@field entity? string
---@field part string
---@field point number[]

---@class crumple.events.Crack
---@field type "crack"
---@field tick integer
---@field entity? string
---@field part string
---@field point number[]

---@class crumple.events.Burst
---@field type "burst"
---@field tick integer
---@field entity? string
---@field part string
---@field point number[]

---@class crumple.events.Jam
---@field type "jam"
---@field tick integer
---@field entity? string
---@field part string

---@class crumple.events.EngineStop
---@field type "engine_stop"
---@field tick integer
---@field entity? string

---@class crumple.events.JointBreak
---@field type "joint_break"
---@field tick integer
---@field entity? string
---@field point number[]
---@field cause "load"|"command"|"lost"|"reach"

---A winch has stopped by itself.
---@class crumple.events.Winch
---@field type "winch"
---@field tick integer
---@field entity? string
---@field length number
---@field stalled boolean

---A player's spare buttons or axes have changed.
---@class crumple.events.Input
---@field type "input"
---@field tick integer
---@field entity? string
---@field buttons integer
---@field axes number[]
---@field seen_tick integer

---@class crumple.events.Boarding
---@field type "boarding"
---@field tick integer
---@field entity? string
---@field vehicle? string
---@field entered boolean False when it has left.
---@field place integer

---@class crumple.events.ChangePlace
---@field type "change_place"
---@field tick integer
---@field entity? string
---@field vehicle? string
---@field place integer

---@class crumple.events.Carry
---@field type "carry"
---@field tick integer
---@field entity? string
---@field load? string
---@field held boolean False when it has let go.
---@field speed number What it was thrown at.

---@class crumple.events.Landing
---@field type "landing"
---@field tick integer
---@field entity? string
---@field ground? string
---@field point number[]
---@field speed number

---@class crumple.events.Ragdoll
---@field type "ragdoll"
---@field tick integer
---@field entity? string
---@field down boolean False when it has got up.
---@field by? string
---@field cause string
---@field speed number How hard.

---Public data has changed.
---@class crumple.events.Data
---@field type "data"
---@field tick integer
---@field key string
---@field value string

---One action.
---@class (exact) crumple.Command
---@field seen_by? string For a raycast or a shot: it meets the world as this seat's player saw it.
---@field seen_tick? integer
---@field spawn? crumple.commands.Spawn Adds an undamaged copy of an entity, with its looks and tags.
---@field place? crumple.commands.Place Adds the entities of one of the scene's prefabs.
---@field remove? crumple.commands.Remove Removes an entity with all its pieces.
---@field teleport? crumple.commands.Teleport Moves it at once. It keeps its velocity.
---@field set_velocity? crumple.commands.SetVelocity
---@field set_body? crumple.commands.SetBody Changes a plain body or a vehicle. What is left out stays as it is.
---@field set_gravity? crumple.commands.SetGravity
---@field impact? crumple.commands.Impact Does the damage of a hit at the surface nearest the point, and pushes nothing.
---@field explode? crumple.commands.Explode Damages and pushes, falling to nothing between the radii.
---@field repair? crumple.commands.Repair
---@field raycast? crumple.commands.Raycast
---@field sweep? crumple.commands.Sweep
---@field overlap? crumple.commands.Overlap
---@field set_data? crumple.commands.SetData Sets public data. It has one of the two values, and an empty one removes the key.
---@field drive? crumple.commands.Drive Held until the vehicle's next.
---@field tune_vehicle? crumple.commands.TuneVehicle Multiples of what the vehicle's type says, from 0 to 10. One that is left out is 1.
---@field burst_tyre? crumple.commands.BurstTyre
---@field stop_engine? crumple.commands.StopEngine Until it is repaired.
---@field open_part? crumple.commands.OpenPart
---@field remove_part? crumple.commands.RemovePart
---@field break_off? crumple.commands.BreakOff
---@field delete? crumple.commands.Delete
---@field damage? crumple.commands.Damage
---@field restore? crumple.commands.Restore
---@field unlatch? crumple.commands.Unlatch
---@field start_animation? crumple.commands.StartAnimation
---@field stop_animation? crumple.commands.StopAnimation
---@field shot? crumple.commands.Shot Pushes, breaks, dents or cracks the first thing on a ray.
---@field push? crumple.commands.Push With an impulse, or with a force for some seconds. It breaks nothing.
---@field set_flags? crumple.commands.SetFlags
---@field tune_breaking? crumple.commands.TuneBreaking Multipliers for every breakable.
---@field tune_preset? crumple.commands.TunePreset
---@field cap_breaks? crumple.commands.CapBreaks
---@field add_type? crumple.commands.AddType Bakes a breakable type, with the keys of a scene.
---@field spawn_breakable? crumple.commands.SpawnBreakable
---@field set_players? crumple.commands.SetPlayers Says whom detail follows. A session does this itself.
---@field attach? crumple.commands.Attach Makes a joint, by default a rope.
---@field wind? crumple.commands.Wind Winds a tether in or out. A speed of 0 stops it.
---@field cut? crumple.commands.Cut Breaks a joint.
---@field set_motor? crumple.commands.SetMotor
---@field walk? crumple.commands.Walk Held until the character's next.
---@field enter? crumple.commands.Enter
---@field change_place? crumple.commands.ChangePlace
---@field leave? crumple.commands.Leave
---@field pick_up? crumple.commands.PickUp
---@field drop? crumple.commands.Drop
---@field toss? crumple.commands.Toss Throws what a character carries, along its aim.
---@field tune_character? crumple.commands.TuneCharacter What is left out stays as it is.
---@field ragdoll? crumple.commands.Ragdoll Lets a character fall, or changes its motors if it is down.
---@field get_up? crumple.commands.GetUp
---@field animate? crumple.commands.Animate Plays one of a character's clips. With none, it stops the last.
---@field attach_to_bone? crumple.commands.AttachToBone
---@field detach_from_bone? crumple.commands.DetachFromBone

---@alias crumple.Event
---| crumple.events.Contact
---| crumple.events.Sensor
---| crumple.events.OutOfBounds
---| crumple.events.Raycast
---| crumple.events.Sweep
---| crumple.events.Overlap
---| crumple.events.Shot
---| crumple.events.Explosion
---| crumple.events.Refused
---| crumple.events.Break
---| crumple.events.RootBreak
---| crumple.events.Damage
---| crumple.events.Death
---| crumple.events.SustainedContact
---| crumple.events.Debris
---| crumple.events.Retire
---| crumple.events.Unlatch
---| crumple.events.Latch
---| crumple.events.Strain
---| crumple.events.Effect
---| crumple.events.Dent
---| crumple.events.Zone
---| crumple.events.Open
---| crumple.events.Detach
---| crumple.events.Shatter
---| crumple.events.Crack
---| crumple.events.Burst
---| crumple.events.Jam
---| crumple.events.EngineStop
---| crumple.events.JointBreak
---| crumple.events.Winch
---| crumple.events.Input
---| crumple.events.Boarding
---| crumple.events.ChangePlace
---| crumple.events.Carry
---| crumple.events.Landing
---| crumple.events.Ragdoll
---| crumple.events.Data

---@class crumple.Game
local Game = {}

---@return integer
function Game:tick() end

---@return integer
function Game:tick_rate() end

---@return number[]
function Game:gravity() end

---The operator wants the server empty.
---@return boolean
function Game:is_draining() end

---Public data. Empty if the key is not set.
---@param key string
---@return string
function Game:data(key) end

---nil, false and empty text remove the key.
---@param key string
---@param value string|number|boolean|nil
---@return boolean done, string? refusal
function Game:set_data(key, value) end

---Public data as a whole number, or 0.
---@param key string
---@return integer
function Game:integer(key) end

---@param key string
---@param value integer
---@return boolean done, string? refusal
function Game:set_integer(key, value) end

---@param prefix? string
---@return string[]
function Game:data_keys(prefix) end

---Data that no client is sent.
---@param key string
---@return string
function Game:private(key) end

---@param key string
---@param value string|number|boolean|nil
---@return boolean done, string? refusal
function Game:set_private(key, value) end

---@param prefix? string
---@return string[]
function Game:private_keys(prefix) end

---Data that only this player is sent.
---@param player crumple.Player|string
---@param key string
---@return string
function Game:player_data(player, key) end

---@param player crumple.Player|string
---@param key string
---@param value string|number|boolean|nil
---@return boolean done, string? refusal
function Game:set_player_data(player, key, value) end

---Data that only this team is sent.
---@param team string
---@param key string
---@return string
function Game:team_data(team, key) end

---@param team string
---@param key string
---@param value string|number|boolean|nil
---@return boolean done, string? refusal
function Game:set_team_data(team, key, value) end

---@param player crumple.Player|string
---@param team? string
---@return boolean done, string? refusal
function Game:set_team(player, team) end

---on_timer is called with the name.
---@param name string
---@param seconds number
---@param repeats? boolean
---@return boolean done, string? refusal
function Game:set_timer(name, seconds, repeats) end

---@param name string
---@return boolean done, string? refusal
function Game:cancel_timer(name) end

---@param timer string
---@return number?
function Game:seconds_left(timer) end

---With no controls named, all are held.
---@param entity string
---@param controls string[]
---@param seconds number
---@param held? table
---@return boolean done, string? refusal
function Game:lock(entity, controls, seconds, held) end

---@param entity string
---@return boolean done, string? refusal
function Game:unlock(entity) end

---@param tag? string
---@return string[]
function Game:entities(tag) end

---@return string[]
function Game:seats() end

---@return crumple.Player[]
function Game:players() end

---@param entity string
---@return crumple.EntityState?
function Game:find(entity) end

---@param entity string
---@return crumple.EntityDetails?
function Game:inspect(entity) end

---@param ray_or_from crumple.commands.Raycast|number[]
---@param to? number[]
---@param ignore? string
---@return crumple.RayResult?
function Game:raycast(ray_or_from, to, ignore) end

---@param path crumple.commands.Sweep
---@return crumple.RayResult?
function Game:sweep(path) end

---@param volume crumple.commands.Overlap
---@return string[]
function Game:overlap(volume) end

---All of a list take effect, or none does.
---@param command crumple.Command|crumple.Command[]
---@return boolean done, string? refusal
function Game:command(command) end

---@param name string
---@param like string
---@param pose number[]|{position: number[], rotation?: number[]}
---@return boolean done, string? refusal
function Game:spawn(name, like, pose) end

---@param entity string
---@return boolean done, string? refusal
function Game:remove(entity) end

---@param entity string
---@return boolean done, string? refusal
function Game:repair(entity) end

---It arrives at rest.
---@param entity string
---@param pose number[]|{position: number[], rotation?: number[]}
---@return boolean done, string? refusal
function Game:teleport(entity, pose) end

---It is as it was spawned.
---@param entity string
---@return boolean done, string? refusal
function Game:reset(entity) end

---Resets every entity.
---@return boolean done, string? refusal
function Game:reset_all() end

---Also removes what has been spawned, but for seats, and puts back gravity and tuning.
---@return boolean done, string? refusal
function Game:reset_scene() end

---Repairs it, and moves it to a start that is clear.
---@param entity string
---@return boolean done, string? refusal
function Game:respawn(entity) end

---With no entity, makes a spectator.
---@param player crumple.Player|string
---@param entity? string
---@return boolean done, string? refusal
function Game:assign_seat(player, entity) end

---@param player crumple.Player|string
---@param reason? string
---@return boolean done, string? refusal
function Game:kick(player, reason) end

---@param player crumple.Player|string
---@param message string
---@return boolean done, string? refusal
function Game:send(player, message) end

---@param message string
---@return boolean done, string? refusal
function Game:broadcast(message) end

---Data whose keys start with one of `keep` carries over.
---@param scene string
---@param keep? string[]
---@return boolean done, string? refusal
function Game:change_scene(scene, keep) end

---Ends the session.
---@param reason? string
---@return boolean done, string? refusal
function Game:finish(reason) end

---@class crumple.Playtest
---@field game crumple.Game
local Playtest = {}

---Returns their id.
---@param name? string
---@param token_data? string
---@param spectator? boolean
---@return string
function Playtest:join(name, token_data, spectator) end

---Once they have joined.
---@param player crumple.Player|string
---@return crumple.Player?
function Playtest:player(player) end

---@param player crumple.Player|string
function Playtest:leave(player) end

---Some of an input's fields, held until the next.
---@param player crumple.Player|string
---@param input table
function Playtest:input(player, input) end

---Sends it to the rules.
---@param player crumple.Player|string
---@param message string
function Playtest:say(player, message) end

---@param ticks? integer
function Playtest:step(ticks) end

---As if the server had been stopped and started.
function Playtest:restart() end

---Those of the last step's ticks.
---@param type? string
---@return crumple.Event[]
function Playtest:events(type) end

---What the rules have sent them since the last call.
---@param player crumple.Player|string
---@return string[]
function Playtest:messages(player) end

---@param player crumple.Player|string
---@return table<string,string>
function Playtest:own_data(player) end

---Why they were turned away or removed.
---@param player crumple.Player|string
---@return string
function Playtest:end_reason(player) end

---Only for `crumple test`.
---@param scene string
---@return crumple.Playtest
function playtest(scene) end
