"""However a file of reads was saved, the alignments are Bowtie's for the clean file."""

from project import ProjectTest

from devtools.outcome import first_difference


def join(records, end="\n", between=""):
    return between.join(line + end for line in map(end.join, records))


def with_bases(records, change):
    return [[header, change(bases), *rest] for header, bases, *rest in records]


def wrap(line):
    return [line[at : at + 13] for at in range(0, len(line), 13)]


FORMS = {
    "CRLF": lambda records: join(records, "\r\n"),
    "byte-order mark": lambda records: "\ufeff" + join(records),
    "blank lines": lambda records: "\n" + join(records, between="\n") + "\n\n",
    "lower case": lambda records: join(with_bases(records, str.lower)),
    "U for T": lambda records: join(with_bases(records, lambda bases: bases.replace("T", "U"))),
    "wrapped lines": lambda records: join(
        [header, *(piece for line in rest for piece in wrap(line))] for header, *rest in records
    ),
    "no final newline": lambda records: join(records)[:-1],
}


class SavedFiles(ProjectTest):
    def check_forms(self, option, records):
        line = f"{option} -S -k 2 ../genome ../saved"
        saved, clean = self.folder / "saved", join(records)
        saved.write_text(clean)
        expected = self.run_bowtie(line)
        self.assertIn(b"Reported", expected.files["summary"])
        for name, form in FORMS.items():
            with self.subTest(name):
                self.assertNotEqual(form(records), clean)
                saved.write_bytes(form(records).encode())
                self.assertIsNone(first_difference(expected, self.run_ours(line)))

    def fastq_records(self):
        lines = (self.folder / "reads.fq").read_text().splitlines()
        return [lines[at : at + 4] for at in range(0, len(lines), 4)]

    def test_fastq(self):
        self.check_forms("-q", self.fastq_records())

    def test_fasta(self):
        self.check_forms("-f", [[">" + lines[0][1:], lines[1]] for lines in self.fastq_records()])
