import base64
import io
import json
import random
from urllib.parse import quote, quote_plus

import pytest

from envgen.runner.step_log import StepLog
from envgen.runner.test_reports import MAX_MESSAGE, read_cases
from envgen.secrets import Secrets

KEY = "-----BEGIN KEY-----\nfirst-line-of-it\nsecond-line-of-it\n-----END KEY-----"
SECRETS = Secrets.among(
    {"SIGNING_KEY": KEY, "MY_TOKEN": "a<b&c>d", "COLOUR": "green"},
    {"https_proxy": "http://me:hunter2@localhost:1"},
)


@pytest.mark.parametrize("seed", range(10))
def test_a_log_hides_secrets_however_they_are_cut(seed):
    chance, file = random.Random(seed), io.BytesIO()
    log, output = StepLog(file, SECRETS), io.BytesIO(f"green me:hunter2 b\n{KEY}\nhunter2".encode())
    while chunk := output.read(chance.randint(1, 9)):
        log.write(chunk)
    log.close()
    assert file.getvalue() == b"green *** b\n" + b"***\n" * 5


def test_a_secret_in_an_endless_line_is_hidden():
    file = io.BytesIO()
    log = StepLog(file, SECRETS)
    for _ in range(300):
        log.write(b"ter2" + b"." * 1000 + b"hun")
    log.close()
    assert file.getvalue().count(b"***") == 299 and b"hunter2" not in file.getvalue()


def test_a_report_hides_them_in_names_and_where_a_message_is_cut():
    message = "a&lt;b&amp;c&gt;d" + "." * (MAX_MESSAGE - 3)
    testcase = f"<testcase name='as hunter2'><failure>{message}</failure></testcase>"
    xml = f"<testsuite>{testcase}</testsuite>"
    (case,) = read_cases("a.xml", io.BytesIO(xml.encode()), SECRETS)
    assert (case.name, case.message.rstrip(".")) == ("as ***", "***")


def test_a_long_value_is_masked_whatever_its_name_unless_it_is_public():
    passed = {"DEPLOY_PAT": "madeup7f", "MODE": "Release", "PIN_KEY": "1234", "REF": "refs/heads/x"}
    text = " ".join(passed.values())
    assert Secrets.among(passed, {}).mask(text) == "*** Release *** ***"
    assert Secrets.among(passed, {}, ["REF"]).mask(text) == "*** Release *** refs/heads/x"


@pytest.mark.parametrize("user", ["", "a:", "ab:", "abc:"])
def test_a_value_is_masked_as_programs_encode_it(user):
    value = 'made up+"/é-value'
    secrets = Secrets([value])
    escaped = json.dumps(value, ensure_ascii=False)[1:-1]
    for spelled in (quote(value), quote_plus(value).lower(), escaped):
        assert secrets.mask(f"<{spelled}>") == "<***>"
    login = base64.b64encode(f"{user}{value}".encode()).decode()
    assert len(secrets.mask(login).replace("***", "").rstrip("=")) <= len(user) * 4 // 3 + 2


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("get https://me:p@ss@host/a b@c", "get https://***@host/a b@c"),
        ("https://TOKEN@host/a ssh://git@host/a", "https://***@host/a ssh://git@host/a"),
        ("postgres://me:pw@db/x", "postgres://***@db/x"),
        ("'http://h/a?v=2&access_token=x#y'", "'http://h/a?v=2&access_token=***#y'"),
        ("> GET /a?X-Amz-Signature=f00&sig=1 HTTP", "> GET /a?X-Amz-Signature=***&sig=*** HTTP"),
        ("https://h/t/ab-12/channel", "https://h/t/***/channel"),
        ("x = a?key=1:0;", "x = a?key=1:0;"),
    ],
)
def test_any_urls_secret_parts_are_masked(text, masked):
    assert Secrets().mask(text) == masked


def test_a_url_in_an_endless_line_is_masked():
    file = io.BytesIO()
    log = StepLog(file, Secrets())
    for _ in range(3000):
        log.write(b"ken=madeup " + b"." * 100 + b" https://host/a?to")
    log.close()
    assert file.getvalue().count(b"madeup") == 1
