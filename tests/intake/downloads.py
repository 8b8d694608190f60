"""Small downloads and sheets, shaped as each platform makes them."""

import io
import json
import zipfile


def notebook(*code, **metadata):
    cells = [{"cell_type": "code", "source": source, "metadata": {}, "outputs": []} for source in code]
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def lay_out(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return root


def receipt(name, username, original, saved):
    return (
        f"Name: {name} ({username})\r\nAssignment: HW_1\r\nDate Submitted: Monday, March 2, 2026 1:05:09 PM EST\r\n\r\n"
        f"Comments:\r\nNone.\r\n\r\nFiles:\r\n\tOriginal filename: {original}\r\n\tFilename: {saved}\r\n"
    )


def download(platform, first, second):
    """The files of Student One and Student Twö. Student Three hands in nothing."""
    one, two = "HW_1_s001_attempt_2026-03-02-13-05-09", "HW_1_s_002_attempt_2026-03-03-00-15-00"
    return {
        "canvas": {"onestudent_101_9001_hw.ipynb": first, "twöstudent_LATE_102_9002_hw.ipynb": second},
        "moodle": {
            "Student One_7001_assignsubmission_file/hw.ipynb": first,
            "Student Twö_7002_assignsubmission_file/hw.ipynb": second,
        },
        "blackboard": {
            f"{one}_hw.ipynb": first,
            f"{one}.txt": receipt("Student One", "s001", "hw.ipynb", f"{one}_hw.ipynb"),
            f"{two}_h20w.ipynb": second,
            f"{two}.txt": receipt("Student Twö", "s_002", "hw.ipynb", f"{two}_h20w.ipynb"),
        },
        "brightspace": {
            "101-55 - Student One - Mar 2, 2026 105 PM/hw.ipynb": first,
            "102-55 - Student Twö - Mar 3, 2026 1215 AM/hw.ipynb": second,
            "index.html": "<html></html>",
        },
    }[platform]


IDS = {
    "canvas": ["101", "102"],
    "moodle": ["7001", "7002"],
    "blackboard": ["s001", "s_002"],
    "brightspace": ["101", "102"],
}


def sheet(platform, title="coins", most=10):
    return {
        "canvas": f"""Student,ID,SIS User ID,SIS Login ID,Section,Quiz (54),{title} (55),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,{most:.2f},(read only)
"One, Student",101,0001,s001,A,4.50,,90
"Twö, Student",102,0002,s002,A,EX,,
"Three, Student",103,0003,s003,B,3.00,,60
"Student, Test",999,,abc,A,,,
""",
        "moodle": f"""Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 7001","Student One",s001@example.org,"Submitted for grading -  - ",,{most:.2f},Yes,\
"Monday, 2 March 2026, 1:05 PM",-,
"Participant 7002","Student Twö",s002@example.org,"Submitted for grading - 16 mins late",,{most:.2f},Yes,\
"Tuesday, 3 March 2026, 12:15 AM",-,
"Participant 7003","Student Three",s003@example.org,"No submission",,{most:.2f},Yes,-,-,
""",
        "blackboard": f"""\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Total [Total Pts: up to 15 Score] |11"\t\
"{title} [Total Pts: {most:g} Score] |12345"
"One"\t"Student"\t"s001"\t"0001"\t"4.50"\t"Needs Grading"
"Twö"\t"Student"\t"s_002"\t"0002"\t""\t"Needs Grading"
"Three"\t"Student"\t"s003"\t"0003"\t"3.00"\t""
""",
        "brightspace": f"""OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,\
{title} Points Grade <Numeric MaxPoints:{most:g} Weight:10 Category:Labs>,End-of-Line Indicator
#102,#s001,One,Student,4.5,,#
#101,#s002,Twö,Student,,,#
#103,#s003,Three,Student,3,,#
""",
    }[platform].encode("utf-16" if platform == "blackboard" else "utf-8")
