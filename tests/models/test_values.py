"""The forms in which users hand a point to a constraint."""

import numpy as np
import pandas as pd
import pytest

from algstat import AlgstatError, DiscreteModel, GaussianModel, ToricModel, to_singular

(CHAIN,) = GaussianModel("a -> b -> c").constraints()
SIGMA = pd.DataFrame([[4, 2, 1], [2, 4, 2], [1, 2, 4]], index=list("abc"), columns=list("abc"))


def test_a_labelled_covariance_matrix_is_read_by_its_labels():
    assert CHAIN.evaluate(SIGMA.loc[list("bac"), list("cba")]) == (0,)
    assert CHAIN.evaluate(SIGMA.loc[list("bac"), list("bac")].to_numpy()) != (0,)
    with pytest.raises(AlgstatError, match="one column for c"):
        CHAIN.evaluate(SIGMA.rename(columns={"c": "d"}))


def test_a_covariance_matrix_is_symmetric_up_to_rounding():
    assert CHAIN.evaluate(SIGMA.to_numpy() + 1e-15 * np.tri(3, k=-1)) == (0,)
    with pytest.raises(AlgstatError, match="a and b are 0 and 2"):
        CHAIN.evaluate(np.tril(SIGMA))


def test_cases_are_not_mistaken_for_a_table():
    with pytest.raises(AlgstatError, match="not a DataFrame"):
        DiscreteModel("a, b").constraints()[0].evaluate(pd.DataFrame({"a": [0, 1], "b": [1, 1]}))


@pytest.mark.parametrize("kind", [GaussianModel, DiscreteModel])
def test_values_by_name(kind):
    model = kind("a -> b -> c")
    (c,), point = model.constraints(), {x: i * i for i, x in enumerate(model.ring.names)}
    assert c.evaluate(point) == tuple(f.evaluate(point) for f in c.polynomials)


@pytest.mark.parametrize(
    "model", [GaussianModel("a -> b"), DiscreteModel("a -> b"), ToricModel([[0, 1]])]
)
def test_a_saturated_model_has_empty_lists_that_know_their_ring(model):
    assert model.inequalities() == [] and model.inequalities().complete
    assert model.constraints() == [] and "ring R" in to_singular(model.constraints())


def test_a_gaussian_latent_may_have_inequalities_that_are_not_listed():
    assert not GaussianModel("h -> {a b c}, h [latent]").inequalities().complete
