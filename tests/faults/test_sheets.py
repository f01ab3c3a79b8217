"""What a spreadsheet does to a sample sheet changes no output."""

import re

from injection import SampleJobTest
from scratch_project import files_in

HABITS = {
    "quotes": lambda text: re.sub(r"[\w.]+", r'"\g<0>"', text),
    "padded cells": lambda text: text.replace(",", " ,  ").replace("\n", " \n"),
    "another letter case": lambda text: text.replace("sample", "Sample").replace("reads", "READS"),
    "blank rows": lambda text: text.replace("\n", "\n,,\n\n"),
    "a title": lambda text: "Run 5 of the liver study,,\n" + text,
    "semicolons": lambda text: text.replace(",", ";"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "a byte-order mark": lambda text: "\ufeff" + text,
}


class SpreadsheetHabits(SampleJobTest):
    def test_each_alone_and_all_together(self):
        sheet = self.root / "sheet.csv"
        plain = together = sheet.read_text()
        for habit in HABITS.values():
            together = habit(together)
        texts = {name: habit(plain) for name, habit in HABITS.items()} | {"all": together}
        for name, text in texts.items():
            self.assertNotEqual(text, plain, name)
            sheet.write_bytes(text.encode())
            self.reset_outputs({})
            self.run_command(self.job)
            self.assertTrue(files_in(self.out) == self.right, name)
