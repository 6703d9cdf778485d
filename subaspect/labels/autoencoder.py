"""The adversarial autoencoder of Liu et al., section IV-D."""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import mse_loss

from subaspect.labels.settings import RelabelSettings

SLOPE = 0.01


def _two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.LeakyReLU(SLOPE), nn.Linear(hidden, outputs))


def train_encoder(pairs: np.ndarray, settings: RelabelSettings, seed: int, device: str = "cpu") -> nn.Sequential:
    """Train on rows of [document vector; sentence vector], and return the encoding half, without its sigmoid."""
    torch.manual_seed(seed)
    rows = torch.from_numpy(pairs).to(device)
    width = rows.shape[1] // 2
    encoder = _two_layers(2 * width, settings.hidden, settings.latent).to(device)  # Equations 1 and 2.
    decoder = _two_layers(width + settings.latent, settings.hidden, width).to(device)  # Equations 3 and 4.
    adversary = nn.Linear(settings.latent, width).to(device)  # Equation 5.
    adversary_optimizer = torch.optim.Adam(adversary.parameters(), settings.learning_rate)
    optimizer = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], settings.learning_rate)

    for _ in range(settings.steps):
        batch = rows[torch.randint(len(rows), (settings.batch_size,))]
        document, sentence = batch.split(width, dim=1)
        latent = encoder(batch).sigmoid()

        adversary_optimizer.zero_grad()
        mse_loss(adversary(latent.detach()), sentence).backward()  # Equation 6.
        adversary_optimizer.step()

        optimizer.zero_grad()
        error = mse_loss(decoder(torch.cat([document, latent], dim=1)), sentence)
        (error - settings.penalty * mse_loss(adversary(latent), sentence)).backward()  # Equation 7.
        optimizer.step()
    return encoder.cpu()
