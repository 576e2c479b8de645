from envgen.errors import BuildError, InputError


def test_the_text_is_the_cause_and_then_the_fix():
    error = InputError("There is no file x.", "Name another.")
    assert (error.cause, error.fix) == ("There is no file x.", "Name another.")
    assert str(error) == "There is no file x. Name another."
    assert str(InputError("wrong")) == "wrong"


def test_what_a_tool_printed_stands_on_lines_of_its_own():
    error = BuildError("It failed:", "Try again.", evidence="  E: broken")
    assert str(error) == "It failed:\n  E: broken\nTry again."
