"""The networks that are trained in PyTorch compute what the add-on computes in numpy."""

import numpy as np
import pytest

from lipsync_addon.speech import encoder as numpy_encoder
from lipsync_addon.speech import network, phone_head, voice_heads
from lipsync_addon.speech.encoder_file import LAYERS, WIDTH
from lipsync_addon.speech.spectrum import BANDS
from lipsync_addon.speech.weights import Weights, folded

torch = pytest.importorskip("torch", reason="needs PyTorch: pip install torch")

from scripts.acting import small_head  # noqa: E402
from scripts.training import encoder as torch_encoder  # noqa: E402
from scripts.training import model  # noqa: E402

PRIOR = np.full(49, 1 / 49)
HALF_PRECISION = 0.02  # of a log probability: weights are exported in 16 bits


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


@torch.no_grad()
def as_if_trained(make, inputs):
    """With no two normalisations alike, so that a wrongly folded one shows."""
    torch.manual_seed(0)
    module = make()
    for layer in module.layers.values():
        layer.norm.weight.uniform_(0.3, 1)
        layer.norm.bias.normal_(0, 0.3)
        layer.norm.momentum = 1.0
    module(torch.from_numpy(inputs)[None])
    return module.eval()


@torch.no_grad()
def log_probabilities(module, inputs):
    return module(torch.from_numpy(inputs)[None])[0].log_softmax(dim=1).numpy()


def of_small_network(path, features):
    small = network.Network(path)
    return np.log(small.phones([small.hidden(features)]))


def test_an_exported_small_network_hears_what_it_heard_in_training(tmp_path):
    features = noise(320, BANDS)
    trained = as_if_trained(model.SmallNetwork, features)
    trained.export(PRIOR, tmp_path / "small.npy")
    expected = log_probabilities(trained, features)
    assert expected.std() > 0.5
    assert of_small_network(tmp_path / "small.npy", features) == pytest.approx(expected, abs=HALF_PRECISION)


def test_training_goes_on_from_exactly_the_shipped_small_network():
    features, student = noise(320, BANDS), model.SmallNetwork()
    student.adopt(network.MODEL, torch.from_numpy(features)[None])
    expected = of_small_network(network.MODEL, features)
    assert log_probabilities(student.eval(), features) == pytest.approx(expected, abs=1e-3)


def test_an_exported_phone_head_standardises_the_encoders_outputs_itself(tmp_path):
    standard = noise(80, LAYERS * WIDTH)
    mean, deviation = noise(2, LAYERS * WIDTH)
    deviation = 0.5 + np.abs(deviation)
    trained = as_if_trained(lambda: model.PhoneHead(torch.tensor(mean), torch.tensor(deviation)), standard)
    trained.export(PRIOR, tmp_path / "head.npy")
    heard = phone_head.PhoneHead(tmp_path / "head.npy")(np.split(standard * deviation + mean, LAYERS, axis=1))
    assert np.log(heard) == pytest.approx(log_probabilities(trained, standard), abs=HALF_PRECISION)


def test_an_exported_voice_head_gives_pitch_in_semitones(tmp_path, monkeypatch):
    features = folded(noise(160, BANDS))
    trained = as_if_trained(small_head.SmallHead, features)
    model.save_record(trained.arrays(), tmp_path / "voice.npy")
    monkeypatch.setattr(voice_heads, "shipped", lambda quality: Weights(tmp_path / "voice.npy"))
    expected = trained(torch.from_numpy(features)[None])[0].detach().numpy()
    expected[:, 0] *= small_head.PITCH_SCALE
    assert voice_heads.of_features([features])[::2] == pytest.approx(expected, abs=0.02)


def test_the_encoder_is_the_same_in_training(encoder, monkeypatch):
    monkeypatch.setattr(torch_encoder, "QUICKEST", torch.float32)
    bands = noise(200, 80)
    expected = torch_encoder.FrozenEncoder()(bands[None])[0].numpy()
    heard = np.hstack(list(numpy_encoder.installed().layers(bands)))
    assert np.abs(heard - expected).max() < 0.005
