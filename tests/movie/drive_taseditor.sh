#!/bin/sh
# Works the real TAS Editor as a user does, on the display that xvfb-run gives it. It opens project.fm3, selects
# from frame 5 to well below it, sets a bookmark, saves, and runs shorten.lua. Then it opens the result,
# pastes clipboard.txt into it, and saves that.
set -e
export HOME="$PWD" XDG_RUNTIME_DIR="$PWD" SDL_AUDIODRIVER=dummy PATH="$PATH:/usr/games"
mkdir -p .fceux
printf 'SDL.%s\n' 'VideoDriver = 1' 'OpenGL = 0' 'Sound = 0' 'UseNativeFileDialog = 0' > .fceux/fceux.cfg
fceux --loadlua "$PWD/shorten.lua" "$PWD/demo.nes" > fceux.log 2>&1 &
trap 'kill -9 $!' EXIT

focus() {
    until window=$(xdotool search --onlyvisible --name "$1") && xdotool windowfocus --sync "$window"; do
        sleep 0.1
    done
}

# It ends with a click on the sixth row in view.
open_project() {
    xdotool key ctrl+o
    focus '^Open TAS'
    xdotool type --delay 2 "$PWD/$1.fm3"
    xdotool key Return
    focus "^TAS Editor - $1\$"
    xdotool mousemove --window "$window" 90 229 click 1
}

# Saves until `frameshave $2` prints $1. The editor acts on its own clock, and says nothing when it is done.
save_until() {
    until xdotool key ctrl+s && sleep 0.3 && frameshave $2 2>&1 | grep -q "$1"; do :; done
}

# The menu item is grey until the game is loaded.
until xdotool search --onlyvisible --name '^TAS Editor' > /dev/null; do
    focus '^FCEUX'
    xdotool key Escape Escape alt+t t sleep 0.5
done
focus '^TAS Editor'
open_project project
xdotool click --repeat 60 --delay 5 5 keydown shift click 1 keyup shift
xdotool mousemove --window "$window" 400 490 click 3
save_until 'branches: 1' 'info project.fm3'
xdotool key alt+l Return
until [ -e project.shorter.fm3 ]; do sleep 0.1; done

cp project.shorter.fm3 pasted.fm3
xclip -selection clipboard clipboard.txt > /dev/null 2>&1
open_project pasted
xdotool key ctrl+v
save_until Select 'inputs pasted.fm3 --for press'
