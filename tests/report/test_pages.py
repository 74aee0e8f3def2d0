import html
import re

import igraph
import matplotlib
import numpy as np
import pandas as pd
import pytest

import erlangen as er
from erlangen.networks.definitions import DEFINITIONS

MARKUP = "</script><img src=x onerror=faults.push('ran')> & \"Zoë\" $\\frac$ 北京"


def headline(page):
    return html.unescape(re.search("<h1>(.*)</h1>", page)[1])


@pytest.fixture(scope="module")
def club():
    graph = igraph.Graph.Famous("Zachary")
    graph.vs["name"] = [f"member {i}" for i in range(33)] + [MARKUP]
    return graph


@pytest.mark.parametrize("kind", ["circle", "rotations", "sphere", "invariant", "none"])
def test_a_fit_page_leads_with_the_answer_and_needs_no_other_file(fit_of, kind):
    fit = fit_of(kind)
    page = er.report.fit_page(fit)
    assert headline(page) == fit.summary().splitlines()[0]
    assert set(re.findall(r'(?:src|href)="(\w*)', page)) == {"data"}
    assert not re.search(r"https?:|url\(|\bNaN\b", re.sub('"data:[^"]*"', "", page))
    assert page.count("<img") == (3 if fit.verdict == "orbit" else 2)
    assert all(f"<td>{rival.representation}</td>" in page for rival in fit.candidates)


def test_the_view_turns(fit_of, browse):
    steps = """
        const view = document.querySelector("canvas"), frames = [view.toDataURL()];
        const act = (...events) => {
          for (const event of events) fire(view, ...event);
          frames.push(view.toDataURL());
        };
        act(["pointermove", 50, 50]);
        act(["pointerdown", 100, 100], ["pointermove", 160, 130], ["pointerup"]);
        act(["pointermove", 300, 300]);
        view.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
        act();
        const changes = frames.slice(1).map((frame, i) => frame !== frames[i]);
        return [changes, document.querySelector("bdi").textContent];
    """
    changes, name = browse(er.report.fit_page(fit_of("loop"), MARKUP), steps)
    assert changes == [False, True, False, True]
    assert name == MARKUP


def test_hover_names_the_node_that_is_drawn_there(club, browse):
    steps = """
        const [stage, image, tip, search] = [".stage", "img", ".tip", "input"].map(
          (selector) => document.querySelector(selector));
        const nodes = JSON.parse(document.querySelector(".disc script").textContent);
        const pen = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
        pen.drawImage(image, 0, 0);
        const box = stage.getBoundingClientRect();
        const hover = (x, y) => {
          fire(stage, "pointermove", box.left + x * box.width, box.top + y * box.height);
          return tip.hidden ? null : tip.textContent;
        };
        const pixels = nodes.map(([x, y]) =>
          [...pen.getImageData(x * image.naturalWidth, y * image.naturalHeight, 1, 1).data]);
        const tips = [hover(...nodes[0]), hover(0.01, 0.99)];
        search.value = "MEMBER 32";
        search.dispatchEvent(new Event("input"));
        return [pixels, [...tips, tip.textContent], document.querySelector("td").textContent];
    """
    with matplotlib.rc_context({"savefig.bbox": "tight"}):  # as many people's settings have it
        page = er.report.embedding_page(er.embed(club), MARKUP)
    pixels, tips, hub = browse(page, steps)
    assert tips == [f"{MARKUP} (17 neighbours)", None, "member 32 (12 neighbours)"]
    assert hub == MARKUP
    # Edges and paper are grey; only nodes have a hue.
    assert len(pixels) == 34
    assert np.ptp(np.array(pixels)[:, :3], axis=1).min() > 50


def test_a_comparison_page_has_both_discs_and_every_feature(club, browse):
    graphs = club, igraph.Graph.Lattice([8, 8])
    result = er.compare(*graphs, rng=0)
    page = er.report.comparison_page(result, (MARKUP, "grid"), [er.embed(g) for g in graphs])
    steps = """
        const tips = [...document.querySelectorAll(".disc")].map((disc) => {
          disc.querySelector("input").value = "33";
          disc.querySelector("input").dispatchEvent(new Event("input"));
          const tip = disc.querySelector(".tip");
          return tip.hidden ? null : tip.textContent;
        });
        return [tips, [...document.querySelectorAll("td")].map((cell) => cell.textContent)];
    """
    tips, cells = browse(page, steps)
    assert headline(page) == result.summary().splitlines()[0]
    assert tips == [None, "33 (4 neighbours)"]
    for feature in result.features:
        assert cells[cells.index(feature.name) + 4].strip() == DEFINITIONS[feature.name]
    with pytest.raises(er.InputError, match="each of the two"):
        er.report.comparison_page(result, embeddings=[er.embed(club)])


def test_search_marks_every_match_and_says_when_there_is_none(club, browse):
    steps = """
        const [search, stage] = ["input", ".stage"].map((s) => document.querySelector(s));
        const found = ["member 3", "nobody", ""].map((text) => {
          search.value = text;
          search.dispatchEvent(new Event("input"));
          const count = document.querySelector("output").textContent;
          return [count, document.querySelectorAll(".ring").length];
        });
        return [found, search.getBoundingClientRect().bottom <= stage.getBoundingClientRect().top];
    """
    found, above = browse(er.report.embedding_page(er.embed(club)), steps)
    assert found == [["4 nodes match", 4], ["No node matches", 0], ["", 0]]
    assert above


def test_a_group_page_names_what_differs_and_fits_a_phone(browse):
    names = [MARKUP, *(f"superior temporal gyrus {i}" for i in range(7))]
    matrices = np.random.default_rng(0).uniform(1, 2, (24, 8, 8))
    matrices[:12, 0] *= 2
    frames = [pd.DataFrame(matrix + matrix.T, names, names) for matrix in matrices]
    result = er.compare_groups(frames[:12], frames[12:], matched=True, n_resamples=999, rng=0)
    steps = """
        document.querySelector("main").style.cssText = "width: 350px; margin: 0";
        const edges = [...document.querySelectorAll("td, img")].map(
          (element) => element.getBoundingClientRect().right);
        return [Math.max(...edges), document.querySelector("td").textContent];
    """
    page = er.report.group_page(result, (MARKUP, "controls"))
    right, first = browse(page, steps)
    assert headline(page) == result.summary().splitlines()[0]
    assert right <= 390
    assert first == MARKUP


def test_undecodable_names_are_spelled_out():
    page = er.report.embedding_page(er.embed(np.zeros((1, 1))), "caf\udce9.txt")
    assert rb"caf\udce9.txt" in page.encode()
