from support import every_command
from support.boundary import find_escapes, find_leaks


def test_every_command_is_in_the_sweeps():
    assert every_command.without_a_way() == []


def test_no_secret_is_written_or_printed(folder):
    assert find_leaks(folder, every_command.QUICK) == []


def test_no_link_leads_a_write_outside(folder):
    assert find_escapes(folder, every_command.QUICK) == []
