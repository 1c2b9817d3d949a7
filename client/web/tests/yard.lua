function on_join(game, player) game:send(player, "Welcome to the yard") end
