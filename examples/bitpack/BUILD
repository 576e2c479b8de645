cc_binary(
    name = "sign_dot",
    srcs = ["sign_dot.cpp"],
)

sh_test(
    name = "against_numpy",
    size = "small",
    srcs = ["against_numpy.py"],
    args = ["$(rootpath :sign_dot)"],
    data = [":sign_dot"],
)
