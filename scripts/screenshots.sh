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

# Bots play differently every time, so here every car just drives ahead.
{
  cat "$root/content/built_in/scenes/derby.toml"
  printf '[[command]]\ntick = 0\ndrive = { target = "car%02d", throttle = 1 }\n' {1..16}
} >"$work/derby.toml"
record derby "$work/derby.toml" 420
#DERBY

record sandbox sandbox 270
#SANDBOX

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
