import shutil

import pytest

from rayem.core.errors import RayemError
from rayem.models import registry


def test_a_checksum_pins_a_model(tmp_path):
    signature = registry.packaged("en").signature
    copy, checksum = shutil.copytree(registry.PRETRAINED / "en", tmp_path / "a@b"), signature[3:]
    assert registry.named(signature) is registry.packaged("en")
    assert registry.named(f"{copy}@{checksum}").folder == str(copy)
    with pytest.raises(RayemError, match="multi holds another model, multi@"):
        registry.named(f"multi@{checksum}")


@pytest.mark.parametrize("name", registry.PACKAGED)
def test_a_copy_of_a_folder_knows_the_same_languages(tmp_path, name):
    copy = registry.named(str(shutil.copytree(registry.PRETRAINED / name, tmp_path / "copy")))
    assert copy.languages == registry.packaged(name).languages
    assert (copy.languages is None) == (name == "large")
