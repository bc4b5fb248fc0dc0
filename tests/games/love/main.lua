-- A chat room, as a LÖVE game would write one: love FOLDER PORT. LÖVE has its own copy of ENet, whose
-- functions it does not export. A packet is text, with "|" between its fields.
local enet = require("enet")

local host
local names = {}

function love.load(arguments)
    io.stdout:setvbuf("line")
    host = assert(enet.host_create("127.0.0.1:" .. arguments[1]), "cannot use that port")
    print("serving")
end

local function receive(peer, packet)
    local kind, text = packet:match("^(%a+)|(.*)$")
    if kind == "join" and text:match("^[^|]+$") then
        names[peer] = text
        peer:send("welcome|" .. peer:index() .. "|cellar")
        print(text .. " joined from " .. tostring(peer))
    elseif kind == "chat" and names[peer] then
        host:broadcast("said|" .. names[peer] .. "|" .. text)
    end
end

function love.update()
    local event = host:service(100)
    while event do
        if event.type == "receive" then
            receive(event.peer, event.data)
        elseif event.type == "disconnect" and names[event.peer] then
            print(names[event.peer] .. " left with code " .. event.data)
            names[event.peer] = nil
        end
        event = host:service()
    end
end
