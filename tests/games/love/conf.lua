-- A server needs no screen, sound or input.
function love.conf(settings)
    for _, name in ipairs({"audio", "graphics", "joystick", "sound", "video", "window"}) do
        settings.modules[name] = false
    end
end
