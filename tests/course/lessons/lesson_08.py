from playwright.sync_api import expect

from alviz.dual import SemanticGRADS
from tests.browser.answering import expect_standing, press, volunteer
from tests.browser.lab import part


def claims(corpus, oracle, model, accuracy, measured, doubts, labeler, race):
    assert (len(corpus), corpus.y) == (1000, None)
    loop = oracle._session.learner.loop
    assert isinstance(loop.model, SemanticGRADS)
    assert loop.model.encoder is None
    # A browser finds the answers that it kept by the page's model, among other things.
    on_the_page = oracle._saved_scene(True)["game"]["setup"]["settings"]["model"]
    assert (on_the_page["p"], on_the_page["min_gap"], on_the_page["mu"]) == (3, 0.3, 0.01)
    assert loop.policy.interleave > 0.5
    assert loop.policy.word_scheme == "turns"
    assert oracle.session.progress().n_test > 0
    predicted = model.predict(["A wonderful film.", "An awful waste of time."])
    assert predicted.tolist() == ["pos", "neg"]

    assert abs(accuracy["100 random"] - accuracy["all"]) < 0.1
    assert accuracy["all"] - accuracy["100 least sure"] > 0.1
    assert 0.45 < accuracy["100 least sure"] < 0.6
    assert measured.round(2).tolist() == [0.8, 0.67, 0.89]
    assert 4 <= (doubts["a slip?"] == "yes").sum() <= 6

    assert labeler.strategy == "k-means-margin"
    runs = race.result.assign(strategy=lambda runs: runs["strategy"].str.lower())
    last = runs[runs["round"] == runs["round"].max()].pivot_table("accuracy", "repeat", "strategy")
    lead = last["random"] - last["leftmost"]
    assert len(lead) == 10
    assert lead.mean() > 2 * lead.sem()


def tries(oracle, race):
    part(oracle, "question").click()
    volunteer(oracle, "boring", "1")
    volunteer(oracle, "excellent", "2")
    expect(part(oracle, "count")).to_have_text(["1", "1"])
    expect(part(oracle, "word-1").first).to_have_text("excellent")
    expect(oracle).to_contain_text("Estimating the classes’ shares needs Python.")
    press(oracle, "0")
    expect_standing(oracle, "3 answers")
    yield

    race.get_by_role("button", name="Reveal").click()
    for _ in range(6):
        race.get_by_role("button", name="Step", exact=True).click()
    expect(part(race, "sentence")).to_contain_text("leftmost loses to Random")
    yield
