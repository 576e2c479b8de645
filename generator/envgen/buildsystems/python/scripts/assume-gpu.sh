#!/bin/bash
# assume-gpu COMMAND...
# A PyTorch extension's build often compiles its CUDA sources only if it finds a GPU. Where there is
# CUDA and no device, the project's own code is told of one, with the first of `cuda_arch`.
# Or the build waits for a variable, so each that it looks for in vain gets a file in `unset`.
[[ -n $TORCH_CUDA_ARCH_LIST && -n $CUDA_HOME ]] || exec "$@"
directory=$ENVGEN_STATE/assume-gpu
mkdir -p "$directory/unset"
/envgen/python-hook "$directory" <<'PYTHON'
import importlib.util, re, types


def watch_variables():
    look_up, notes = type(os.environ).__getitem__, here + "/unset/"

    def watched(environment, name):
        try:
            return look_up(environment, name)
        except KeyError:
            frame = sys._getframe(1)
            while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
                frame = frame.f_back
            if isinstance(name, str) and re.fullmatch(r"\w{1,100}", name) and is_own(frame):
                open(notes + name, "w").close()
            raise

    type(os.environ).__getitem__ = watched


def answer_for_project(cuda, name, answer, has_device):
    real = getattr(cuda, name)

    def function(*arguments, **keywords):
        if is_own(sys._getframe(1)) and not has_device():
            return answer
        return real(*arguments, **keywords)

    function.__dict__.update(real.__dict__)  # such as cache_clear
    setattr(cuda, name, function)


def assume_device(torch):
    architecture = re.match(r"(\d+)\.(\d)", os.environ.get("TORCH_CUDA_ARCH_LIST", ""))
    if not architecture or not getattr(getattr(torch, "version", None), "cuda", None):
        return
    major, minor = map(int, architecture.groups())
    device = types.SimpleNamespace(name="GPU assumed by envgen", major=major, minor=minor)
    answers = {
        "is_available": True,
        "device_count": 1,
        "current_device": 0,
        "get_device_capability": (major, minor),
        "get_device_name": device.name,
        "get_device_properties": device,
    }
    has_device = torch.cuda.is_available
    for name, answer in answers.items():
        answer_for_project(torch.cuda, name, answer, has_device)


class AfterTorch:
    is_searching = False

    def find_spec(self, name, path=None, target=None):
        if name != "torch" or self.is_searching:
            return None
        self.is_searching = True
        spec = importlib.util.find_spec(name)
        self.is_searching = False
        if spec and spec.origin:
            load = spec.loader.exec_module

            def exec_module(module):
                load(module)
                assume_device(module)

            spec.loader.exec_module = exec_module
        return spec


sys.meta_path.insert(0, AfterTorch())
watch_variables()
PYTHON
PYTHONPATH=$directory${PYTHONPATH:+:$PYTHONPATH} exec "$@"
