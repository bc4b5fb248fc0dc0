"""Just enough of a Red Eclipse 1.6 client to join, talk and vote. It encodes as Cube 2 does."""
import cube2

TEXT, MAPVOTE, PING, PONG, SERVMSG, SETPLAYERINFO = 6, 26, 33, 34, 38, 98
NOBODY, WHISPER = -1, 4
# The release, the protocol, the platform and the graphics driver.
VERSION = (1, 6, 0, 230, 2, 64, 0, 0, 0, "", "", "", "")


class Client(cube2.Client):
    def introduce(self, name):
        self.send(cube2.CONNECT, name, 0, 0, "", 0, 0, "", "", *VERSION)

    def say(self, text, manner=0, target=NOBODY):
        self.send(TEXT, self.number, target, manner, text)

    def rename(self, name):
        self.send(SETPLAYERINFO, name, 0, 0, 0, "", 0, 0)
