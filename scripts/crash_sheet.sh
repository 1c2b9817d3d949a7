#!/usr/bin/env bash
# Crashes cars in seven ways, and lays out a picture of each wreck: a column for each car, and a row for each crash.
# Usage: crash_sheet.sh CRUMPLE PICTURE [MODEL...]
# The first car is the built-in sedan. Each MODEL is a glTF, GLB or OBJ file, which is scaled to the sedan's length.
set -euo pipefail
if (($# < 2)); then
  echo "Usage: crash_sheet.sh CRUMPLE PICTURE [MODEL...]" >&2
  exit 2
fi
crumple=$1
sheet=$2
names=(sedan)
cars=('type = "sedan", colour = "#c8281e"')
for model in "${@:3}"; do
  names+=("$(basename "$model")")
  cars+=("model = { mesh = '$(realpath -e "$model")', length = 4.5 }")
done
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
tiles=()

metres_a_second() { awk "BEGIN { print $1 / 3.6 }"; }

# crash LABEL CAMERA CAR_KEYS [TABLE OBSTACLE_KEYS]
# The obstacle goes once the crash is over, so that it hides nothing. CAR in its keys stands for the same kind of car.
crash() {
  local i tile ticks=150
  (($# > 3)) || ticks=420
  for i in "${!cars[@]}"; do
    tile=$work/${#tiles[@]}
    {
      echo 'command = ['
      echo '{ tick = 20, drive = { target = "car", brake = 1 } },'
      (($# < 4)) || echo '{ tick = 90, remove = { target = "obstacle" } },'
      echo ']'
      echo 'body = ['
      echo '{ name = "ground", motion = "static", shape.box = [400, 1, 400], position = [0, -0.5, 0], surface = "asphalt" },'
      [[ ${4:-} != body ]] || echo "{ name = \"obstacle\", motion = \"static\", $5 },"
      echo ']'
      echo "vehicle = [{ name = \"car\", ${cars[i]}, $3 },"
      [[ ${4:-} != vehicle ]] || echo "{ name = \"obstacle\", ${5/CAR/"${cars[i]}"} },"
      echo ']'
    } >"$tile.toml"
    "$crumple" play "$tile.toml" --screenshot "$tile.png" --tick "$ticks" --follow car --camera "orbit:$2" --size 304x190 >/dev/null
    tiles+=(-label "${names[i]}: $1" "$tile.png")
  done
}

for speed in 30 60 100; do
  crash "wall, $speed km/h" 42,20,5.1 "velocity = [0, 0, $(metres_a_second "$speed")]" \
    body 'shape.box = [8, 4, 2], position = [0, 2, 4]'
done
crash "pole, 60 km/h" 24,24,5.4 "velocity = [0, 0, $(metres_a_second 60)]" \
  body 'shape.cylinder = [0.127, 4], position = [0.1, 2, 3]'
crash "offset head-on, 64 km/h each" 42,20,5.1 "velocity = [0, 0, $(metres_a_second 64)]" \
  vehicle "CAR, position = [1.1, 0, 6], rotation = [0, 180, 0], velocity = [0, 0, -$(metres_a_second 64)]"
crash "side hit, 60 km/h" 68,24,5.1 "velocity = [0, 0, 0]" \
  vehicle "CAR, position = [4.2, 0, 0], rotation = [0, -90, 0], velocity = [-$(metres_a_second 60), 0, 0]"
crash "roll, 60 km/h" 50,22,5.4 \
  "position = [0, 1.6, 0], rotation = [0, 0, -60], velocity = [$(metres_a_second 60), 0, 0], angular_velocity = [0, 0, -6]"

montage -font DejaVu-Sans -pointsize 12 "${tiles[@]}" -tile "${#cars[@]}x" -geometry +3+3 -quality 68 "$sheet"
echo "$sheet"
