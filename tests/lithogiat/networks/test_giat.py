import torch

from lithogiat.networks import csc
from lithogiat.networks.giat import BIAS_SCALE, GIAT, WIDTH, Block, Transformer


def test_the_bias_is_added_to_the_scores_before_the_softmax():
    block, tokens = Block(heads=2), torch.randn(1, 5, WIDTH)
    bias = torch.zeros(1, 1, 5, 5).index_fill(3, torch.tensor(3), 50)
    assert (block.attention(tokens, bias)[..., 3] > 0.999).all()
    # With all attention on sample 3, no other sample can reach sample 0.
    changed = torch.cat([tokens[:, :4], torch.randn(1, 1, WIDTH)], dim=1)
    torch.testing.assert_close(block(tokens, bias)[:, 0], block(changed, bias)[:, 0])


def test_giat_is_the_transformer_plus_m():
    features, filters = torch.randn(2, 20, 6), torch.randn(3, 4, csc.LENGTH)
    giat, plain = GIAT(6, 4, filters), Transformer(6, 4)
    plain.load_state_dict(giat.state_dict(), strict=False)
    m = BIAS_SCALE * csc.similarity(features[..., :3], filters)[:, None]
    torch.testing.assert_close(giat.bias(features), plain.bias(features) + m)
    assert not torch.allclose(giat(features), plain(features), atol=1e-3)
    giat.filters.zero_()
    torch.testing.assert_close(giat(features), plain(features))


def test_attention_keeps_to_its_own_zone():
    features = torch.zeros(1, 10, 5)
    features[0, :5, 3], features[0, 5:, 4] = 2, 2
    attention = GIAT(5, 4, torch.zeros(3, 4, csc.LENGTH), setting=2).attention(features)[0]
    assert attention[4, :5].sum() > 0.99
    assert attention[5, 5:].sum() > 0.99
