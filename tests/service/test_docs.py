import re
from pathlib import Path


def test_the_examples_of_the_manual_run_one_after_another(temporal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEMPORAL_ADDRESS", temporal)
    page = (Path(__file__).parents[2] / "docs/service.md").read_text()
    examples, names = re.findall(r"```python\n(.*?)```", page, re.DOTALL), {}
    for example in examples:
        exec(example, names)
    assert [listed.result.answer for listed in names["service"].conversations("cy")] == ["emptied"]
    names["store"].close()
