"""Settings of the labels and of relabelling."""

from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from subaspect.section import Section


class LabelSettings(Section):
    always: bool = Field(True, description="Encode and label the corpus even if no model is trained on the labels.")
    summary_length: PositiveInt = Field(3, description="Size of the importance subset where there is no oracle.")
    oracle_candidates: PositiveInt = Field(12, description="The ROUGE oracle chooses among this many sentences.")
    oracle_length: PositiveInt = Field(3, description="Most sentences in the ROUGE oracle.")


class RelabelSettings(Section):
    model_config = ConfigDict(serialize_by_alias=True)

    penalty: NonNegativeFloat = Field(0.2, alias="lambda", description="λ, the weight of the adversary's error.")
    clusters: PositiveInt = Field(5, description="k of k-means.")
    margin: NonNegativeFloat = Field(0.1, description="How far an aspect's lift must exceed the other's in a cluster.")
    latent: PositiveInt = Field(10, description="Size of the latent vector.")
    hidden: PositiveInt = Field(128, description="Size of the autoencoder's hidden layers.")
    steps: PositiveInt = Field(1500, description="Training steps.")
    batch_size: PositiveInt = Field(128, description="Oracle sentences in a step.")
    learning_rate: PositiveFloat = Field(1e-3, description="Adam's learning rate.")
    sample: PositiveInt = Field(100_000, description="Most oracle sentences to fit on.")
