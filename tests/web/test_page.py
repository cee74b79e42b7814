"""The review page in a browser, at desktop width and at a phone's with touch. The chat model is scripted."""

import csv
import socket
import threading
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import uvicorn
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from quoth import Quoth
from quoth.cli.queueing import add_run
from quoth.web.server.app import create_app
from quoth.web.service import Service

pytestmark = pytest.mark.usefixtures("unchecked")
LEASE = "The lease of Ann Lee.\nCats may be kept. The fee is 250 euros.\n\nRoom | Size | Heated\nHall | 12 m2 | [x]"
LIST = """
name: lease
questions:
  - {id: q_names, text: "Who rents it?", type: spans}
  - {id: q_pool, text: "Is there a pool?"}
  - {id: q_pets, text: "May animals be kept?"}
  - {id: q_garage, text: "Is there a garage?"}
  - {id: q_cars, text: "Does it hold two cars?", when: q_garage}
decision: {all: [q_pets, q_garage]}
"""
REPLIES = {"Who": "1. Ann Lee", "animals": "Quote: Cats may be kept.\nAnswer: yes", "": "Answer: not stated"}
SCREENS = {
    "desktop": {"viewport": {"width": 1200, "height": 700}},
    "phone": {"viewport": {"width": 360, "height": 700}, "has_touch": True},
}
both_screens = pytest.mark.parametrize("screen", SCREENS, indirect=True)
DROP = """(tree) => {
    const entry = (name, own) => typeof own === "string"
        ? { name, isFile: true, file: (done) => done(new File([own], name)) }
        : { name, isDirectory: true, createReader: () => reader(Object.entries(own).map((pair) => entry(...pair))) };
    const reader = (left) => ({ readEntries: (done) => done(left.splice(0, 1)) });
    const items = Object.entries(tree).map(([name, own]) => (
        { kind: "file", webkitGetAsEntry: () => entry(name, own), getAsFile: () => new File([own], name) }));
    dispatchEvent(Object.assign(new Event("drop"), { dataTransfer: { items, files: items } }));
}"""


@pytest.fixture
def site(scripted, write):
    """A server in this process. Its model waits while `site.open` is not set."""

    def reply(messages):
        assert api.open.wait(30)
        asked = messages[-1].text.rpartition("</document>")[2]
        return next(said for word, said in REPLIES.items() if word in asked)

    def add(name="lease.txt", content=LEASE, waits=True):
        sent = {"files": {"files": (name, content)}, "data": {"checklist": "lease"}}
        id = api.post("/v1/records", **sent).json()["id"]
        while waits and api.get(f"/v1/records/{id}").json()["running"]:
            pass
        return id

    app = create_app(Service(Quoth(scripted(reply), corrections="book.db"), [write("lease.yaml", LIST)]))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        with httpx.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}") as api:
            api.open, api.add, api.store = threading.Event(), add, app.state.worker.store
            api.open.set()
            yield api
            api.open.set()
        server.should_exit = True
        thread.join()


@pytest.fixture
def screen(request):
    """Playwright cannot tap in a stock Firefox."""
    own = SCREENS[getattr(request, "param", "desktop")]
    return {"viewport": own["viewport"]} if request.config.getoption("firefox") else own


@pytest.fixture
def visit(browser, site, screen):
    """Open the page as a reviewer of that name. Its `press` clicks, or on a phone taps."""
    faults = []
    with ExitStack() as stack:

        def visit(place="", name="Ida"):
            page = stack.enter_context(browser.new_context(**screen)).new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.set_default_timeout(15_000)
            if name:
                page.add_init_script(f"location.host && localStorage.setItem('reviewer', {name!r})")
            page.goto(f"{site.base_url}/#{place}")
            page.press_on = lambda target: target.tap() if "has_touch" in screen else target.click()
            page.button = lambda label, within=page: within.get_by_role("button", name=label, exact=True)
            page.answer = lambda words: page.locator(".answer", has=page.locator(".question", has_text=words))
            return page

        yield visit
    assert faults == []


def change(page, question, value=None, quote=None):
    page.press_on(page.button("Change", card := page.answer(question)))
    if value:
        page.press_on(card.get_by_label(value, exact=True))
    if quote:
        card.get_by_label("Words of the record").fill(quote)
    return card


def save(page, card):
    page.press_on(page.button("Save"))
    expect(card.locator(".editor")).to_be_hidden()


def is_sound(page):
    """Nothing overflows or is clipped, and an accessibility check finds nothing serious."""
    wide = """[...document.querySelectorAll("html, #start, .findings, .record, #problem, .bar, .standing")]
        .filter((one) => one.scrollWidth > one.clientWidth
            || (one.id === "problem" && one.scrollHeight > one.clientHeight))
        .map((one) => one.id || one.className)"""
    found = Axe().run(page).response["violations"]
    serious = [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]
    assert (page.evaluate(wide), serious) == ([], [])


@both_screens
def test_dropped_files_and_folders_add_up(visit, site):
    page = visit()
    page.evaluate(DROP, {"a.txt": LEASE})
    page.evaluate(DROP, {"Flat 4": {".DS_Store": "\0", "b.txt": "One.", "more": {"c.txt": "Two."}}, "bad.pdf": "no"})
    expect(page.locator("#chosen span")).to_have_text(["a.txt", "Flat 4, a folder with 2 files", "bad.pdf"])
    expect(page.locator("#problem")).to_be_empty()
    page.select_option("#checklist", "lease")
    page.press_on(page.button("Review"))
    expect(page.locator("#problem")).to_contain_text("bad.pdf: the PDF is damaged")
    is_sound(page)
    box, label = (page.locator(one).bounding_box() for one in ("#apart", "label:has(#apart)"))
    assert box["y"] - label["y"] < 10
    page.press_on(page.locator("#apart"))
    expect(page.locator("#problem")).to_be_empty()
    page.press_on(page.button("Review"))
    expect(page.locator("#chosen li")).to_contain_text(["damaged"])
    expect(page.locator("#records tr")).to_contain_text(["Flat 4", "a.txt"])
    assert [file.source for file in site.store.newest()[0].audit.files] == ["b.txt", "c.txt"]
    page.press_on(page.button("Remove bad.pdf"))


@both_screens
def test_a_quote_stands_beside_the_earlier_evidence_and_a_double_click_saves_once(visit, site):
    page = visit(id := site.add())
    card = change(page, "animals", quote="The fee is 250 euros.")
    is_sound(page)
    page.button("Save").dblclick()
    expect(card.locator(".card q")).to_have_text(["Cats may be kept.", "The fee is 250 euros."])
    expect(page.locator("#problem")).to_be_empty()
    assert len(site.store.get(id).audit.corrections) == 1


@both_screens
def test_nearest_passages_are_not_offered_or_kept_as_evidence(visit, site):
    with site.store.changing(id := site.add()) as stored:
        near = stored.answers["q_pets"].evidence[0].model_copy(update={"origin": "retrieved"})
        stored.answers["q_pool"].evidence = [near]
    page = visit(id)
    expect(page.answer("pool")).to_contain_text("The nearest passages")
    card = change(page, "pool", "yes")
    expect(card.locator(".marks li")).to_have_count(0)
    save(page, card)
    expect(card.locator(".value")).to_have_text("yes")
    expect(card.locator("q")).to_have_count(0)


@both_screens
def test_an_unsaved_change_is_not_left_without_a_word(visit, site):
    page, asked = visit(id := site.add()), []
    card = change(page, "animals", "no")
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.press_on(page.button("Change", page.answer("pool")))
    page.press_on(page.button("Next to check"))
    page.keyboard.press("Escape")
    with page.expect_event("dialog"):
        page.press_on(page.get_by_role("link", name="All records"))
    page.wait_for_url(f"**/#{id}")
    assert page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    assert ["not saved" in message for message in asked] == [True] * 4
    save(page, card)
    expect(page.locator("#decision")).to_have_text("Decision: not met")


@both_screens
def test_an_export_during_a_run_says_so_and_the_queue_shows_who_waits(visit, site):
    site.open.clear()
    ids = [site.add(f"{number}.txt", waits=False) for number in range(3)]
    page = visit()
    expect(page.locator(".state")).to_have_text(["waiting", "running", "running"])
    page.press_on(page.get_by_role("link", name="0.txt"))
    page.press_on(page.button("Export report"))
    expect(page.locator("#problem")).to_contain_text("before all questions were answered")
    saved = {one: site.get(f"/v1/records/{ids[0]}/report", params={"format": one}) for one in ("html", "csv", "json")}
    assert all('filename="unfinished-' in reply.headers["Content-Disposition"] for reply in saved.values())
    assert ("Unfinished: 5 of 5" in saved["html"].text, len(saved["json"].json()["waiting"])) == (True, 5)
    assert all(row["unfinished"] for row in csv.DictReader(saved["csv"].text.splitlines()))
    site.open.set()
    expect(page.locator("#decision")).to_be_visible()


@both_screens
def test_two_reviewers_see_each_others_work_and_neither_loses_theirs(visit, site):
    ida, jo = visit(id := site.add()), visit(id, "Jo")
    card = change(jo, "garage", "no", "The lease")
    save(ida, change(ida, "garage", "yes"))
    jo.press_on(jo.button("Save"))
    expect(jo.locator("#problem")).to_contain_text("Ida has changed this answer")
    expect(card.locator(".value")).to_have_text("yes")
    save(jo, card)
    expect(ida.answer("garage").locator(".value")).to_have_text("no")
    expect(ida.answer("two cars")).to_contain_text("asked only when “Is there a garage?” is yes")
    expect(ida.locator("#audit li")).to_contain_text(
        ["Ida corrected “Is there a garage?”: not found → yes", "Jo corrected “Is there a garage?”: yes → no"]
    )
    assert "q_" not in ida.locator("#case").text_content()


def test_the_queue_is_worked_through_from_the_keyboard(visit, site):
    for name in ("b.txt", "a.txt"):
        site.add(name)
    page = visit(name=None)
    expect(page.locator("#records li")).to_have_text(["Is there a garage?"] * 2)
    is_sound(page)
    keys, focused = page.keyboard, page.locator(".answer.current .question span")
    keys.type("n")
    expect(page.locator("#name")).to_have_text("a.txt")
    expect(focused).to_have_text("Is there a garage?")
    keys.type("c")
    keys.press("ArrowUp")
    keys.press("ArrowUp")
    keys.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    keys.type("Ida\n")
    expect(page.locator("#decision")).to_have_text("Decision: not met")
    expect(page.locator(".editor")).to_be_hidden()
    keys.type("n")
    expect(focused).to_have_text("Is there a pool?")
    keys.type("a")
    expect(page.locator("#count")).to_have_text("To check: 0 of 5.")
    page.locator(".findings").evaluate("(pane) => pane.scrollTop = 9999")
    expect(page.locator("#decision")).to_be_in_viewport()
    keys.type("n")
    expect(page.locator("#name")).to_have_text("b.txt")
    page.go_back()
    page.go_back()
    expect(page.locator(".state")).to_have_text(["done", "to be checked"])
    page.get_by_label("Sort by").select_option("state")
    expect(page.locator(".state")).to_have_text(["to be checked", "done"])
    page.locator("#by-blocking").select_option("Is there a garage?")
    expect(page.locator("#records td:first-child")).to_have_text(["b.txt"])


def test_a_record_is_renamed_and_a_typed_question_is_edited_and_removed(visit, site):
    page = visit(site.add())
    page.on("dialog", lambda dialog: dialog.accept())
    page.button("Rename").click()
    page.keyboard.type("Flat 4\n")
    expect(page.locator("#name")).to_have_text("Flat 4")
    page.locator("#another").fill("who rents it")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("has this question already")
    page.locator("#another").fill("Who pays?")
    expect(page.locator("#problem")).to_be_empty()
    page.keyboard.press("Enter")
    expect(page.answer("Who pays").locator(".value")).to_have_text("Ann Lee")
    page.button("Edit question").click()
    page.keyboard.type("Who lives there?\n")
    expect(page.answer("Who lives").locator(".value")).to_have_text("Ann Lee")
    page.button("Remove question").click()
    expect(page.locator(".answer")).to_have_count(5)


def test_tables_and_ticks_are_shown_as_such_and_a_cell_can_be_selected(visit, site):
    page = visit(site.add())
    expect(page.locator("#record th")).to_have_text(["Room", "Size", "Heated"])
    expect(page.locator("#record td").get_by_role("img", name="ticked", exact=True)).to_be_visible()
    card = change(page, "pool", "no")
    page.locator("#record tr").last.evaluate("(row) => getSelection().selectAllChildren(row)")
    expect(card.locator(".marks q")).to_have_text(["Hall | 12 m2 | [x]"])
    save(page, card)


@both_screens
def test_evidence_is_marked_on_the_original_page_here_and_in_the_report(visit, site, root):
    page = visit(id := site.add("lease.pdf", (root / "tests/cases/lease.pdf").read_bytes()))
    Path("report.html").write_bytes(site.get(f"/v1/records/{id}/report").content)
    for address in (None, Path("report.html").resolve().as_uri()):
        if address:
            page.goto(address)
        page.press_on(page.locator(".evidence", has_text="Cats may"))
        expect(page.locator("rect.current")).to_be_in_viewport()
        expect(page.locator(".picture:has(.current) img")).to_have_attribute("alt", "Page 3 of lease.pdf")
        box = page.locator("rect.current").bounding_box()
        assert box["height"] > 3 * box["width"]  # the page is turned
        is_sound(page)


def test_an_extraction_opens_as_a_table_whose_cells_lead_to_their_evidence(visit, site, run, write):
    write("born.yaml", 'questions:\n  - {id: born, text: "What is the date of birth?", type: date}\n')
    names = [write(f"{day}.txt", f"Name: Ann\nDate of birth: {day} May 1990\nWard: 4") for day in (1, 2)]
    run("extract", "born.yaml", *names, "--each", "--out", "run")
    for _ in range(2):
        add_run(site.store, Path("run"))
    write("1.txt", "Another text.")
    page = visit()
    expect(page.locator("#columns th").last).to_have_text("What is the date of birth?")
    expect(page.locator("#records td:last-child")).to_have_text(["1 May 1990", "2 May 1990"])
    page.get_by_role("link", name="2 May 1990").click()
    page.wait_for_function("() => [...CSS.highlights.get('current') ?? []].join() === '2 May 1990'")
    page.go_back()
    page.get_by_role("link", name="1 May 1990").click()
    expect(page.locator("#record")).to_contain_text("1.txt: it has changed since the run")
