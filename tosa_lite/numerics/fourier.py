"""Two-dimensional Fourier transforms of [N, H, W], as (real, imaginary) pairs in float64.

A fast transform mixes NaN and infinities otherwise than the sums that define it, so they are
taken out of the signal, and their terms are added afterwards.
"""

from __future__ import annotations

import math

from tosa_lite.numerics import Array, np

_MAX_TERMS = 1 << 20  # in one array


def transform(real: Array, imaginary: Array | None, *, inverse: bool = False) -> list[Array]:
    """The inverse is not scaled. Of a real signal, the first W / 2 + 1 columns are given."""
    signal = real.astype(np.complex128)
    signal.imag = 0 if imaginary is None else imaginary
    is_finite = np.isfinite(signal)
    finite = np.where(is_finite, signal, 0)
    if imaginary is None:
        spectrum = np.fft.rfft2(finite.real)
    else:
        spectrum = np.fft.ifft2(finite, norm="forward") if inverse else np.fft.fft2(finite)
    for image in np.flatnonzero(~is_finite.all(axis=(1, 2))):
        _add_non_finite_terms(spectrum[image], signal[image], inverse, is_real=imaginary is None)
    return [spectrum.real, spectrum.imag]


def _add_non_finite_terms(spectrum: Array, signal: Array, inverse: bool, *, is_real: bool) -> None:
    height, width = signal.shape
    places = np.argwhere(~np.isfinite(signal))
    rows, columns = np.indices(spectrum.shape, sparse=True)
    stays_real = is_real & (2 * rows % height + 2 * columns % width == 0)
    step = max(1, _MAX_TERMS // spectrum.size)
    for start in range(0, len(places), step):
        y, x = places[start : start + step].T[:, :, None, None]
        down, across = y * rows % height / height, x * columns % width / width
        angle = (-2 if inverse else 2) * math.pi * (down + across)
        re, im, cos, sin = signal[y, x].real, signal[y, x].imag, np.cos(angle), np.sin(angle)
        if is_real:  # the specification leaves out the terms whose sine is 0
            spectrum.real += (re * cos).sum(axis=0)
            spectrum.imag -= np.where(down % 0.5 + across % 0.5 > 0, re * sin, 0).sum(axis=0)
        else:
            spectrum.real += (re * cos + im * sin).sum(axis=0)
            spectrum.imag += (im * cos - re * sin).sum(axis=0)
        if (np.isnan(spectrum.real) & (np.isnan(spectrum.imag) | stays_real)).all():
            return
