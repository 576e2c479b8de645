from support import no_new_interpreter  # noqa: F401
