"""What is asked of PyTorch on CUDA. The device is a stand-in, so these need no GPU and prove nothing about one."""

from types import SimpleNamespace

import pytest

from model_gates import GateInputError

torch = pytest.importorskip("torch")
loading = pytest.importorskip("model_gates_workers.loading")


@pytest.fixture
def caps(monkeypatch):
    asked = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: "Card")
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda device: SimpleNamespace(total_memory=32 * 2**30))
    monkeypatch.setattr(torch.cuda, "set_per_process_memory_fraction", lambda share, device: asked.append(share))
    monkeypatch.setattr(loading, "require", lambda *names: None)
    return asked


def test_no_fallback_on_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert loading.find_device({"kind": "hardware", "api": "cuda"}) is None


def test_cuda_serves_only_a_request_for_it(caps):
    requests = [{"kind": "hardware"}, {"kind": "hardware", "api": "vulkan"}, {"kind": "software"}, {"kind": "cpu"}]
    assert [loading.find_device(request) for request in requests] == ["cuda:0", None, None, "cpu"]


@pytest.mark.parametrize(("gigabytes", "shares"), [(8, [0.25]), (64, [1.0]), (0, [])])
def test_memory_cap(caps, gigabytes, shares):
    assert loading.place("cuda:0", {"dtype": "float16", "gpuMemoryGb": gigabytes}) == {"dtype": torch.float16}
    assert caps == shares


def test_nf4_goes_whole_onto_the_device(caps):
    placement = loading.place("cuda:0", {"dtype": "auto", "quantization": "nf4"})
    config = placement["quantization_config"]
    assert (config.load_in_4bit, config.bnb_4bit_quant_type) == (True, "nf4")
    assert placement["device_map"] == {"": "cuda:0"}


@pytest.mark.parametrize("option", [{"quantization": "nf4"}, {"gpuMemoryGb": 8}])
def test_cuda_options_are_refused_elsewhere(option):
    with pytest.raises(GateInputError, match="needs CUDA"):
        loading.place("cpu", {"dtype": "float32", **option})


@pytest.mark.parametrize(("places", "kind"), [(["cuda:0", "cuda:0"], "hardware"), (["cuda:0", "cpu"], "cpu")])
def test_device_is_where_the_weights_are(caps, places, kind):
    model = SimpleNamespace(parameters=lambda: [SimpleNamespace(device=torch.device(place)) for place in places])
    assert loading.measure_device(model)["kind"] == kind


def test_int8_is_refused_on_a_gpu(caps):
    with pytest.raises(GateInputError, match="int8 needs the CPU"):
        loading.place("cuda:0", {"dtype": "float32", "quantization": "int8"})
