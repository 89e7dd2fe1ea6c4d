"""The panel of a specimen: every marker's result on one page, with a line to sign."""

from contextlib import closing

from device.assays.figures import Figure
from device.language import tr
from device.records.entries import Record
from device.records.specimens import PanelRow, Specimen
from device.records.store import Store
from device.reports import letterhead, wording
from device.reports.letterhead import FOOTER, LABEL, LEFT, RED, WHITE, WIDTH, fact
from device.reports.plots import GREY, RULE
from device.reports.sheet import INK, Sheet
from device.workflow import remarks

SIGNATURE = FOOTER - 14  # the height of its line on the last page
TALLEST_ROW = 75.0  # with every text at its longest; a marker is never split over two pages
OUTCOME_WIDTH = 85.0


def panel_pdf(store: Store, specimen: Specimen) -> bytes:
    first, facility = specimen.tests[0], store.site.name()
    with closing(Sheet(letterhead.typed_in(specimen.tests, facility))) as sheet:
        sheet.pdf.set_title(f"Holocyte {first.name}")
        sheet.pdf.set_subject(specimen.specimen_id)
        y = _begin_page(sheet, specimen, facility)
        about_all = dict.fromkeys(text for test in specimen.tests for text in remarks.remarks(test))
        y = fact(sheet, tr("Notes"), " ".join(about_all), y - 3, lines=6) + 3
        for row in specimen.rows:
            if y + TALLEST_ROW > FOOTER:
                sheet.pdf.add_page()
                y = _begin_page(sheet, specimen, facility)
            y = _row(sheet, store, row, y) + 3
        if y > SIGNATURE - 8:
            sheet.pdf.add_page()
            _begin_page(sheet, specimen, facility)
        _signature(sheet)
        return bytes(sheet.pdf.output())


def _begin_page(sheet: Sheet, specimen: Specimen, facility: str) -> float:
    first = specimen.tests[0]
    stamps = [tr("NOT COMPLETE: a test is still to be run")] if specimen.waiting else []
    y = letterhead.heading(sheet, tr("Specimen panel"), first.name, first, stamps)
    facts = {
        tr("Facility"): facility,
        tr("Started"): wording.started_text(first),
        tr("Operator"): ", ".join(dict.fromkeys(test.order.operator for test in specimen.tests)),
    }
    devices = ", ".join(dict.fromkeys(test.device for test in specimen.tests))
    line = tr("Device {}. Each test has a report of its own. Page {}.")
    letterhead.footer(sheet, [line.format(devices, sheet.pdf.page)])
    return letterhead.identity(sheet, specimen.specimen_id, facts, y)


def _row(sheet: Sheet, store: Store, row: PanelRow, y: float) -> float:
    record = row.record if row.status == "done" else None
    if record:
        outcome, colour = wording.headline(record, tr), letterhead.colour_of(record)
    else:
        outcome, colour = tr("Not run yet") if row.status == "waiting" else tr("Not run"), GREY
    name = row.marker or (tr(wording.wording_of(row.record).title) if row.record else "")
    split = WIDTH - OUTCOME_WIDTH
    sheet.box(LEFT, y, split, 8, RULE)
    sheet.text(LEFT + 2, y + 1.3, split - 4, name, 12, bold=True)
    sheet.box(LEFT + split, y, OUTCOME_WIDTH, 8, colour)
    sheet.text(LEFT + split + 2, y + 1.3, OUTCOME_WIDTH - 4, outcome, 12, bold=True, colour=WHITE)
    y += 9.5
    if record:
        y = _result(sheet, store, record, y)
    others = [test for test in (*row.earlier, row.record) if test and test is not record]
    earlier = "; ".join(f"{test.name} {wording.headline(test, tr)}" for test in others)
    return fact(sheet, tr("Other tests"), earlier, y)


def _result(sheet: Sheet, store: Store, record: Record, y: float) -> float:
    if doubts := " ".join(remarks.doubts(record)):
        y = sheet.text(LEFT, y, WIDTH, doubts, bold=True, colour=RED, lines=2) + 0.5
    if record.void:
        y = fact(sheet, tr("Voided"), f"{record.void.by}: {record.void.reason}", y)
    elif record.result:
        if record.result.reason:
            y = fact(sheet, tr("Reason"), wording.reason_text(record.result.reason), y)
        if record.has_figures:
            words = wording.wording_of(record)
            for figure in words.figures(record.result):
                y = _figure(sheet, figure, y)
            if not record.order.marker:  # a measurement's flags mean nothing without their ranges
                y = fact(sheet, tr("Notes"), " ".join(words.notes(record.result)), y, lines=4)
    test = f"{record.name}, {wording.started_text(record)}, {record.order.operator}"
    y = fact(sheet, tr("Test"), test, y, lines=1)
    y = fact(sheet, tr("Bead lot"), wording.lot_text(record.order) or "", y, lines=1)
    releases = [wording.release_text(store.tests.listed(one)) for one in record.order.controls]
    for place, text in enumerate(releases or [tr("Not recorded")]):
        y = fact(sheet, "" if place else tr("Released by"), text, y, lines=1)
    return y


def _figure(sheet: Sheet, figure: Figure, y: float) -> float:
    sheet.text(LEFT, y, LABEL - 1, figure.name, colour=GREY)
    sheet.text(LEFT + LABEL, y, 28, figure.value, bold=True)
    sheet.text(LEFT + LABEL + 29, y, 14, figure.flag, bold=True, colour=RED)
    if figure.range:
        sheet.text(LEFT + LABEL + 44, y, 50, f"{tr('Reference')} {figure.range}")
    if figure.interval:
        x = LEFT + LABEL + (96 if figure.range else 44)
        sheet.text(x, y + 0.3, 58, f"{tr('95% interval')} {figure.interval}", 8, colour=GREY)
    return y + 4.4


def _signature(sheet: Sheet) -> None:
    lines = ((0, 70, tr("Checked by")), (76, 64, tr("Signature")), (146, 34, tr("Date")))
    for x, width, name in lines:
        sheet.box(LEFT + x, SIGNATURE, width, 0.2, INK)
        sheet.text(LEFT + x, SIGNATURE + 1, width, name, 8, colour=GREY)
