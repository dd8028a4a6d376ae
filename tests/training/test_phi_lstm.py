from math import exp, log, log2, tanh

import pytest
import torch
from support.papers import batch_of, plain_statistics

from seesay.language.vocabulary import END, START
from seesay.papers.nic.network import NIC
from seesay.papers.phi_lstm import network as phi_lstm
from seesay.papers.phi_lstm.network import PhiLSTM, draw_wrong_phrases

WORDS = 9
SENTENCES = [[(3, 4), (5,)], [(6,), (3, 7, 8), (5,), (3, 4), (6, 8)], [(5,)], [], [(7, 4), (3, 4)]]


def network(size=4, wrong_phrases=2, warm_up=0, words=WORDS):
    torch.manual_seed(0)
    net = PhiLSTM(words, plain_statistics(3), size=size, dropout=0, wrong_phrases=wrong_phrases, warm_up=warm_up)
    for weights in net.parameters():
        torch.nn.init.normal_(weights)
    return net


def batch(sentences=SENTENCES):
    return batch_of(torch.randn(len(sentences), 3, generator=torch.Generator().manual_seed(1)), sentences)


def sigmoid(x):
    return 1 / (1 + exp(-x))


def test_the_loss_of_a_case_worked_out_on_paper():
    """One hidden unit. Both LSTMs forget everything and keep their other gates open, so h = tanh(tanh(x))."""
    a, dog, cat = 3, 4, 5
    net = network(size=1, words=6)
    with torch.no_grad():
        for weights in net.parameters():
            weights.zero_()
        for lstm in (net.phrase_lstm, net.sentence_lstm):
            w, _, bias, _ = lstm.parameters()
            w[2] = 1
            bias.copy_(torch.tensor([50, -50, 0, 50]))
        net.words.weight[dog], net.words.weight[cat] = 1, -1
        net.phrase_output.bias[a] = log(3)  # "a" has 3/8, and the other five outputs 1/8 each
        net.sentence_output.bias[-1] = log(2)  # the phrase token has 2/8, and the other six 1/8 each
        net.selection.weight.fill_(2)

    # The sentences are [a dog] and [a cat]. Each predicts a, its noun and the end; then a phrase and the end.
    phrase_bits = 2 * (log2(8 / 3) + 3 + 3)
    sentence_bits = 2 * (2 + 3)
    # z(a dog) = tanh(tanh(1)), and the sentence level squashes it twice more. For "a cat" the sign is reversed.
    fit = 2 * tanh(tanh(tanh(tanh(1))))
    # Each sentence's two wrong phrases are both the other's phrase, with kappa = 1/2.
    selection = (sigmoid(1 - fit) + sigmoid(1 - fit)) + (sigmoid(1 + fit) + sigmoid(1 + fit))
    loss = net(batch([[(a, dog)], [(a, cat)]]))
    assert loss.item() == pytest.approx((phrase_bits + sentence_bits + selection) / 10, abs=1e-5)


def carried(outputs):
    return {name.removeprefix("next_"): value for name, value in outputs.items() if "state_" in name}


@torch.no_grad()
def one_at_a_time(net, pooled, units, wrong):
    """A sentence's bits and selection cost, through the graphs that generation runs."""

    def read(phrase):
        outputs, nats = net.start(pooled, None), 0
        for token, target in zip([START, *phrase], [*phrase, END], strict=True):
            state = carried(outputs)
            outputs = net.step(torch.tensor([token]), **state)
            nats -= outputs["log_probs"][0, target]
        return net.phrase_vector(torch.tensor([token]), **state)["vectors"], nats

    nothing = torch.zeros(1, 4)
    outputs = net.sentence_step(torch.tensor([START]), nothing, **carried(net.sentence_start(pooled)))
    nats = selection = 0
    for unit in units:
        state = carried(outputs)
        if len(unit) == 1:
            nats -= outputs["log_probs"][0, unit[0]]
            outputs = net.sentence_step(torch.tensor(unit), nothing, **state)
            continue
        vector, inner = read(unit)
        nats += inner - outputs["phrase_log_prob"][0]
        selection += sigmoid(1 - net.select(vector, **state)["fit"])
        selection += sum(sigmoid(1 + net.select(read(other)[0], **state)["fit"]) for other in wrong) / len(wrong)
        outputs = net.sentence_step(torch.tensor([WORDS]), vector, **state)
    return float(nats - outputs["log_probs"][0, END]) / log(2), selection


def always_wrong(monkeypatch, wrong):
    monkeypatch.setattr(phi_lstm, "draw_wrong_phrases", lambda true, _: [p for p in wrong for _ in true])


def test_a_batch_costs_what_generation_computes_one_step_at_a_time(monkeypatch):
    wrong = [(8, 8, 8, 8), (4, 3)]
    always_wrong(monkeypatch, wrong)
    net, examples = network(), batch()
    each = [one_at_a_time(net, examples.pooled[[n]], units, wrong) for n, units in enumerate(SENTENCES)]
    costs = net.costs(examples)
    assert (costs.phrase_bits + costs.sentence_bits).item() == pytest.approx(sum(b for b, _ in each), rel=1e-5)
    assert costs.selection.item() == pytest.approx(sum(s for _, s in each), rel=1e-5)
    assert costs.predictions == (13 + 6) + (10 + 5)


def test_wrong_phrases_never_change_the_carried_state(monkeypatch):
    def run(wrong):
        net, states = network(), []
        net.sentence_output.register_forward_hook(lambda _, inputs, output: states.append(inputs[0]))
        always_wrong(monkeypatch, wrong)
        return net.costs(batch()).selection.item(), states[0]

    (_, alone), (first_cost, first), (second_cost, second) = map(run, ([], [(8, 8)] * 2, [(4, 3, 5), (7, 7)]))
    assert first_cost != pytest.approx(second_cost)
    torch.testing.assert_close(first, alone)
    torch.testing.assert_close(second, alone)


def test_the_sentence_level_trains_the_phrase_level_through_the_vectors():
    net = network()
    net.costs(batch()).sentence_bits.backward()
    assert net.phrase_lstm.weight_ih_l0.grad.abs().sum() > 0
    assert net.phrase_picture.linear.weight.grad.abs().sum() > 0
    assert net.words.weight.grad[8].abs().sum() > 0  # a word that stands only inside phrases


def test_a_wrong_phrase_is_never_the_true_one():
    torch.manual_seed(0)
    phrases = [(3, 4)] * 8 + [(5, 6), (1, 2)]
    drawn = draw_wrong_phrases(phrases, 40)
    assert all(wrong != true for wrong, true in zip(drawn, phrases * 40, strict=True))
    assert set(drawn[::10]) == {(5, 6), (1, 2)}
    assert draw_wrong_phrases([(3, 4)] * 3, 2) == []


def test_selection_takes_the_papers_cost_after_the_warm_up(monkeypatch):
    always_wrong(monkeypatch, [(8, 8), (4, 3)])
    warming, papers = network(warm_up=2), network()(batch()).item()
    assert [warming(batch()).item() > papers + 1e-4 for _ in range(3)] == [True, True, False]


@pytest.mark.parametrize(("wrong_phrases", "sentences"), [(0, SENTENCES), (2, [[(5,), (6,)]]), (2, [[(3, 4)]])])
def test_every_weight_has_a_gradient_even_with_nothing_to_select(wrong_phrases, sentences):
    """Training on several processes stops otherwise."""
    net = network(wrong_phrases=wrong_phrases)
    net(batch(sentences)).backward()
    assert [name for name, weights in net.named_parameters() if weights.grad is None] == []


def test_nic_trains_on_what_its_step_graph_computes():
    torch.manual_seed(0)
    net, examples = NIC(WORDS, plain_statistics(3), size=4, dropout=0), batch([[3], [4, 5, 6], []])
    nats = 0
    for row, sentence in enumerate(examples.targets):
        outputs = net.start(examples.pooled[[row]], None)
        for token, target in zip([START, *sentence], [*sentence, END], strict=True):
            outputs = net.step(torch.tensor([token]), **carried(outputs))
            nats -= outputs["log_probs"][0, target].item()
    assert net(examples).item() == pytest.approx(nats / log(2) / 7, rel=1e-5)
