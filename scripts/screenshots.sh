#!/usr/bin/env bash
# Remakes the pictures in docs/images. Usage: screenshots.sh CRUMPLE [AMBULANCE]
# AMBULANCE is ambulance.glb from Kenney's Car Kit, which is not in this repository. Without it, its pictures are kept.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
crumple=$1
model=${2:+$(realpath "$2")}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# record NAME SCENE TICKS
record() { "$crumple" run "$2" --ticks "$3" --record "$work/$1.crlog" >/dev/null; }

# picture NAME LOG SIZE TICK [OPTION...]
picture() {
  "$crumple" replay view "$work/$2.crlog" --screenshot "$root/docs/images/$1.jpg" --size "$3" --tick "$4" "${@:5}"
  echo "docs/images/$1.jpg"
}

# Bots play differently every time, so here every car drives ahead, and three get a shove.
{
  cat "$root/content/built_in/scenes/derby.toml"
  printf '[[command]]\ntick = 0\ndrive = { target = "car%02d", throttle = 1 }\n' {1..16}
  printf '[[command]]\ntick = %d\nset_velocity = { target = "%s", velocity = [%s] }\n' \
    200 car09 '0, 0, 25' 203 car11 '17, 0, 17' 206 car01 '0, 0, -25'
} >"$work/derby.toml"
record derby "$work/derby.toml" 330
picture derby derby 1280x720 221 --follow car09 --camera orbit:-55,6,6
picture pile_up derby 960x540 330 --follow car01 --camera orbit:50,22,7
picture overlays derby 1100x620 330 --follow car01 --camera orbit:50,22,6.5 --overlay shapes --panels

# Charges at the foot of two buildings on the quay, where the town's rules would mark them.
{
  echo 'include = ["town"]'
  for x in 22 39; do
    printf '[[command]]\ntick = 30\nexplode = { position = [%s, 1.3, %s], inner_radius = 2.2, outer_radius = 2.7, impulse = 7000 }\n' \
      $((x - 4)) 50.1 "$x" 50.1 $((x + 4)) 50.1 $((x - 7)).9 47.5 $((x + 6)).1 47.5 $((x - 7)).9 44.2 $((x + 6)).1 44.2
  done
} >"$work/town.toml"
record town "$work/town.toml" 170
picture town town 1280x720 150 --camera 1,7,71:27,6.5,47

record sandbox sandbox 260
picture cloth_and_rope sandbox 960x540 200 --camera -33,2.6,0.5:-32.5,2,-8
picture cracks sandbox 640x400 150 --camera -38,1.5,-12.9:-39,1.2,-16
picture shards sandbox 640x400 255 --camera -35.5,1.6,-11:-37,1,-16
picture debris sandbox 640x400 246 --camera -26.7,0.9,-13:-28,0.5,-15.6

[[ -n $model ]] || exit 0
cat >"$work/crash.toml" <<SCENE
body = [
  { name = "ground", motion = "static", shape.box = [300, 1, 300], position = [0, -0.5, 0], surface = "asphalt" },
  { name = "block", motion = "static", shape.box = [1.4, 1.8, 1.2], position = [0.8, 0.9, 12], surface = "concrete" },
]
vehicle = [{ name = "van", type = "sedan", model = { mesh = '$model', length = 4.8 }, velocity = [0, 0, 32] }]
command = [{ tick = 50, drive = { target = "van", throttle = -1 } }, { tick = 150, drive = { target = "van", brake = 1 } }]
SCENE
record crash "$work/crash.toml" 240
picture model_before crash 640x400 1 --follow van --camera orbit:38,12,6.5
picture model_after crash 640x400 240 --follow van --camera orbit:38,12,6.5
