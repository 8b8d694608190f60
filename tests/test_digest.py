"""Gradebooks and releases store digests, so these values must never change."""

from bayesgrade.digest import digest_of, digest_of_file


def test_digests_are_those_of_sha256(tmp_path):
    (tmp_path / "file").write_bytes(b"abc")
    assert digest_of(b"abc") == digest_of_file(tmp_path / "file") == "ba7816bf8f01cfea414140de5dae2223"
    assert digest_of(("é", 1), 12) == digest_of(b"('\\xe9', 1)")[:12]
