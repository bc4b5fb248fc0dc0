"""What `peertop check` says of a game profile that compiles, but has lines that cannot work."""
import pytest

from harness import ROOT

HEAD = "[game]\nname = g\n[enum Kind]\n1 = Hello\n2 = Health\n"
PACKET = "[packet P]\nfrom = server\n"
KIND = PACKET + "kind = u8 as Kind\n"
SEND = "[command go]\nsend players = P\n"


def check(user, text, status):
    """Returns what was said, and the number of the line that ends in a comment."""
    text = HEAD + text
    (user.home / "g.ini").write_text(text)
    return user.run("check", "g.ini", status=status).stderr, text.split(" ;")[0].count("\n") + 1


@pytest.mark.parametrize("text, message", [
    (PACKET + "peer name = nick ;\nnick = str8", '"nick" is used before line 9 gives it a value'),
    (PACKET + "t = text size n ;\nn = u8", '"n" is used before line 9'),
    (PACKET + "when = n = 1 ;\nn = u8", '"n" is used before line 9'),
    (PACKET + 'event chat = "{said}" ;\nlet said = 1', '"said" is used before line 9'),
    (PACKET + "n = u8 if n > 0 ;", "a step cannot use its own name"),
    ("[group G]\nn = u8\n" + PACKET + "fact f = n ;\ninclude = G", '"n" is used before line 11'),
    ("[group G]\nt = text size n ;\n" + PACKET + "g = G\nn = u8", "belongs to [packet P]"),
    ("[group G]\nn = u8\n" + PACKET + "g = G repeated\nfact f = n ;", "belongs to [group G]"),
    (KIND + "[packet Q]\nfrom = player\nkinds = u8\nfact f = kind ;", 'did you mean "kinds"?'),
    ("[record R]\nhp = int\n" + PACKET + "update R = 1 ;\nhp = u8", 'takes "hp" before line 11'),
    (KIND + 'when = kind = "Helo" ;', 'Kind has no label "Helo"; did you mean "Hello"?'),
    (KIND + 'n = u8 if "Helth" != kind ;', 'did you mean "Health"?'),
    (KIND + 'let k = kind\nfact f = 1 if k = "Helo" ;', 'did you mean "Hello"?'),
    ('[packet Q]\nfrom = player\nwhen = last = "Helo" ;\n' + KIND + "remember last = kind",
     'did you mean "Hello"?'),
    (PACKET + 'kind = u8 as Kind is "Helo" ;', 'did you mean "Hello"?'),
    (PACKET + 'kind = u8 as Kind sends "Helo" ;', 'did you mean "Hello"?'),
    ("[group G]\nvalue = u8\n" + PACKET + 'g = G as Kind is "Helo" ;', 'did you mean "Hello"?'),
    (KIND + "when = kind = Hello ;", "a label goes in double quotes"),
    (PACKET + 'n = u8\nwhen = n = "Hello" ;', "n is a number with no labels"),
    (KIND + '[command go]\nlet kind = "Helo" ;\nsend players = P', 'did you mean "Hello"?'),
    (KIND + SEND + 'confirm = P if kind = "Helo" ;', 'did you mean "Hello"?'),
    (KIND + SEND + "confirm = P if kind = asked.kind ;", '"asked.kind" has no value here'),
    (KIND + "[command go]\nsend players = P if kind = 1 ;", "belongs to [packet P]"),
    (PACKET + 'setting s = "Helo" ;\n[setting s]\nvalues = Kind\nread_only = no', '"Hello"?'),
    (KIND + "remember player = kind\nlet playr = 1\nabout playr = kind ;", '"player"?'),
    (KIND + "about slot = kind ;", 'no "peer slot" step'),
    (KIND + "[packet Q]\nfrom = server\ninside = P ;", "nothing is inside it"),
    (PACKET + 'split by = "|"\nnick = text ;\nsaid = text', '"word" takes one piece'),
    (PACKET + 'split by = " "\nt = word is "go on" ;', "ends at the separator"),
    (PACKET + 'parse as = json\nn = int\nwhen = n = "Hello" ;', "n is a number with no labels"),
    (KIND + SEND + 'fail = P "{why}" ;\n[packet Q]\nfrom = player\nwhy = u8', "[packet Q]"),
])
def test_a_line_that_can_never_take_effect_is_an_error(user, text, message):
    said, line = check(user, text, 2)
    assert message in said and said.startswith(f"peertop: g.ini:{line}: "), said


@pytest.mark.parametrize("text, message", [
    ("[record R]\nhp = int ;\n" + KIND + "update R = 1\n[packet Q]\nfrom = player\nhp = u8",
     'no packet has a field "hp" above an "update R"'),
    (KIND + "peer nmae = kind ;", 'did you mean "name"?'),
    (KIND + SEND + "let kind = 1 ;", "move this line above the send"),
])
def test_a_line_that_may_be_intended_is_a_warning(user, text, message):
    said, line = check(user, text, 0)
    assert message in said and said.startswith(f"peertop: g.ini:{line}: warning: "), said


@pytest.mark.parametrize("text", [
    PACKET + "fact before = n\nn = u8\nremember n = n",
    "[packet Q]\nfrom = server\ninside = P\nfact f = kind\n" + KIND + "rest = packets",
    "[group G]\nx = u8 if kind = \"hello\"\n" + KIND + "g = G\n[packet Q]\nfrom = player\ng = G",
    PACKET + "at = u8 sends @t\nt = str8 if why != \"\"\n" + SEND + "usage = WHY",
    KIND + "[setting s]\nvalues = Kind\nlet kind = value\nsend players = P\n"
           "confirm = P if kind = asked.value and asked.value != \"Health\"",
])
def test_a_name_from_elsewhere_is_found(user, text):
    assert check(user, text, 0)[0] == ""


def test_the_profiles_in_the_repository_get_no_finding(user):
    for path in [*ROOT.glob("ini/**/*.ini"), *ROOT.glob("contrib/**/*.ini")]:
        assert user.run("check", path).stderr == "", path


def test_such_a_profile_still_decodes(user):
    check(user, PACKET + "peer name = nick\nnick = str8", 2)
    done = user.run("decode", "--game", "g.ini", "-", stdin="server 0 01 41\n")
    assert 'nick="A"' in done.stdout and '"nick" is used before line 9' in done.stderr
