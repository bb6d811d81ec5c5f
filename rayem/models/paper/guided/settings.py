"""The settings of the guide and the segmenter. By default both are off."""

from pydantic import Field

from rayem.models.paper.settings import PaperSettings, width


class GuidedSettings(PaperSettings):
    guide_bonus: float = Field(
        0.0, ge=0, description="Added to each span of the guide tree; 0 for no guide"
    )
    guide_reach: int = Field(24, ge=1, description="The guide's nodes of more EDUs are kept")
    topic_width: int = width(128, "the learned topic vectors")
    topic_weight: float = Field(0.0, ge=0, description="Weight of topic cohesion in the guide")
    vector_weight: float = Field(
        0.0, ge=0, description="Weight of pretrained vectors' cohesion in the guide"
    )
    syntax_weight: float = Field(
        0.0, ge=0, description="Weight of learned word cues inside sentences that have no syntax"
    )
    layout_weight: float = Field(
        0.0, ge=0, description="Weight of learned word cues in text without paragraph breaks"
    )

    parser_free: bool = Field(False, description="Learn to cut EDUs, and parse from bare tokens")
    segmenter_width: int = width(48, "the segmenter's convolutions")


def family_for(settings: GuidedSettings) -> str:
    return "guided" if settings.guide_bonus or settings.parser_free else "paper"
