"""Reads what `peertop metrics` prints and serves."""
import http.client
import re

LABEL = r'(\w+)="((?:[^"\\\n]|\\["\\n])*)"'


def fetch(address, path="/metrics", method="GET"):
    """Returns the response, with its body as `text`."""
    connection = http.client.HTTPConnection(address, timeout=30)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response
    finally:
        connection.close()


def samples(text):
    """Maps (name, *label values) to each value. Fails on a malformed line or a repeated series."""
    found = {}
    for line in text.split("\n")[:-1]:
        if line.startswith("#"):
            continue
        match = re.fullmatch(rf"peertop_(\w+)\{{((?:{LABEL},?)+)\}} (\S+)", line)
        assert match, line
        assert f"# TYPE peertop_{match[1]} gauge\n" in text
        assert f"# HELP peertop_{match[1]} " in text
        values = (re.sub(r"\\(.)", r"\1", value) for _, value in re.findall(LABEL, match[2]))
        key = (match[1], *values)
        assert key not in found, line
        found[key] = float(match[5])
    return found


class Exporter:
    def __init__(self, user, *args):
        self.process = user.start("metrics", "--listen", "127.0.0.1:0", *args)
        self.address = self.process.wait_output(r"metrics on http://(\S+)/metrics")[1]

    def scrape(self):
        return samples(fetch(self.address).text)
