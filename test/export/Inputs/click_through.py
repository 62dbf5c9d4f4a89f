"""click_through.py REPORT VARIED HOSTILE DEEP EMPTY: uses each of these pages as a person would."""

import json
import sys

from browser import chromium

ESCAPE = "\ue00c"
report, varied, hostile, deep, empty = sys.argv[1:]
with open(report) as file:
    rows = {row["name"]: row for row in json.load(file)["functions"]}


def check(found, expected):
    assert found == expected, f"found {found}, expected {expected}"


def names(page):
    return page.texts("#rows button")


def share_of_width(page, name):
    return page.evaluate("arguments[0].offsetWidth / arguments[0].parentNode.offsetWidth",
                         page.find(".frame", name))


def check_table(page):
    check(dict(zip(names(page), page.texts("#rows td:nth-child(2)"))),
          {name: f"{row['calls']:,}" for name, row in rows.items()})
    check([rows[name]["self_ns"] for name in names(page)],
          sorted((row["self_ns"] for row in rows.values()), reverse=True))
    page.click("th button", "calls")
    check(names(page)[:3], ["price", "order", "factorial"])
    page.click("th button", "calls")
    check(names(page)[-1], "price")
    page.click("th button", "function")
    check(names(page), sorted(rows))


def check_graph(page):
    share = rows["nap"]["total_ns"] / sum(row["self_ns"] for row in rows.values())
    assert abs(share_of_width(page, "nap") - share) < 0.005
    page.hover(".frame", "nap")
    assert "1 call" in page.texts("#tip span")
    page.click(".frame", "nap")
    check(page.texts(".frame"), ["all threads", "main", "nap"])
    check(share_of_width(page, "nap"), 1)
    page.click("#reset")
    assert abs(share_of_width(page, "nap") - share) < 0.005

    page.type("#search", "NAP")
    check((names(page), page.texts(".match")), (["nap"], ["nap"]))
    check(page.texts("#matches"), [f"1 function: {share:.1%} of the time"])
    page.type("#search", "(")
    check((names(page), page.texts("#matches")), ([], ["No function matches"]))
    page.type("#search", ESCAPE)
    check((len(names(page)), page.texts(".match")), (len(rows), []))
    page.click("#rows button", "nap")
    check(page.texts(".match"), ["nap"])


with chromium() as page:
    page.open(varied)
    check_table(page)
    check_graph(page)

    page.open(hostile)
    script = "</script><img src=x onerror=document.title='run'><!--"
    page.type("#search", "</script>")
    check(page.evaluate("arguments[0].title", page.find("#rows button")), script)
    page.hover(".match", None)
    check(page.texts("#tip strong"), [script])
    check((page.texts("img"), page.evaluate("document.title")), ([], "hostile - Weft"))

    page.open(deep)
    assert "[deeper calls]" in page.texts(".frame")
    assert any("~" in notice for notice in page.texts("#notices li"))

    page.open(empty)
    assert "No calls are selected." in page.texts("#notices li")
    check(page.messages(), [])
