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

    def test_a_row_that_is_commented_out_gets_a_warning(self):
        sheet = self.root / "sheet.csv"
        sheet.write_text(sheet.read_text() + "# a remark\n#sample,reads\n")
        self.assertNotIn(b"'#'", self.run_command(self.job).stderr)
        sheet.write_text(sheet.read_text() + '#ctrl,s0.fq.gz\n"#kept",s0.fq.gz\n')
        stderr = self.run_command(self.job).stderr
        self.assertIn(b"skipping 1 row(s) that start with '#', from line 8", stderr)
        self.assertEqual([path.name for path in self.out.glob("#*.sam")], ["#kept.sam"])

    def test_statistics_may_go_into_a_new_folder_of_results(self):
        self.run_command([*self.job[:-1], "new", "--stats", "new/stats.json"])
        self.assertIn('"reads": 1200', (self.root / "new" / "stats.json").read_text())
