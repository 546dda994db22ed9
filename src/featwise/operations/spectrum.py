"""Chosen coefficients of each row, read as a signal."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, require, require_indices
from featwise.table import Schema, Table


class Spectrum(Operation):
    """The coefficients at ``positions`` of a linear transform of the row. A subclass supplies the transform."""

    positions: Array

    def names(self, width: int) -> list[str]:
        """Return the names of all the coefficients of a row of this width."""
        raise NotImplementedError

    def analyse(self, rows: Array) -> Array:
        """Return all the coefficients."""
        raise NotImplementedError

    def synthesise(self, coefficients: Array, width: int) -> Array:
        """Return the rows, given all their coefficients."""
        raise NotImplementedError

    def output(self, schema: Schema) -> Schema:
        require(schema.width, "a signal has no columns")
        names = self.names(schema.width)
        require_indices(self.positions, len(names), "a coefficient")
        return Schema.numeric(names[i] for i in self.positions.tolist())

    def compute(self, table: Table) -> Matrix:
        return np.take(self.analyse(table.dense()), self.positions, axis=1)


class FourierSpectrum(Spectrum, kind="fourier"):
    """The orthonormal real Fourier basis: a constant, then a cosine and a sine with 1, 2, ... cycles per row."""

    def names(self, width: int) -> list[str]:
        return [f"{'cos' if i % 2 or not i else 'sin'}{(i + 1) // 2}" for i in range(width)]

    def analyse(self, rows: Array) -> Array:
        from scipy.fft import rfft

        width = rows.shape[1]
        parts = rfft(np.ascontiguousarray(rows, np.float64), norm="ortho").view(np.float64)
        parts[:, 1] = parts[:, 0]  # The constant has no sine, so it moves up beside the others.
        return np.asarray(parts[:, 1 : width + 1] * self._gains(width))

    def synthesise(self, coefficients: Array, width: int) -> Array:
        from scipy.fft import irfft

        parts = np.zeros((len(coefficients), width // 2 * 2 + 2))
        parts[:, 1 : width + 1] = coefficients / self._gains(width)
        parts[:, 0], parts[:, 1] = parts[:, 1], 0
        return np.asarray(irfft(parts.view(np.complex128), width, norm="ortho"))

    @staticmethod
    def _gains(width: int) -> Array:
        """A frequency stands for its negative twin as well, except the lowest and an even width's highest."""
        gains = np.where(np.arange(width) % 2, np.sqrt(2), -np.sqrt(2))
        gains[[0, -1] if width % 2 == 0 else 0] = 1
        return np.asarray(gains)


class WaveletSpectrum(Spectrum, kind="wavelet"):
    """PyWavelets' periodic decomposition to the deepest useful level: the approximation, then coarse to fine detail."""

    wavelet: str = "haar"

    def names(self, width: int) -> list[str]:
        import pywt

        require(self.wavelet in pywt.wavelist(kind="discrete"), "a wavelet is unknown")
        sizes = self._sizes(width)
        bands = ["approx", *(f"detail{level}_" for level in range(len(sizes) - 1, 0, -1))]
        return [f"{band}{i + 1}" for band, size in zip(bands, sizes, strict=True) for i in range(size)]

    def analyse(self, rows: Array) -> Array:
        return np.hstack(self._bands(rows))

    def synthesise(self, coefficients: Array, width: int) -> Array:
        import pywt

        bands = np.split(coefficients, np.cumsum(self._sizes(width))[:-1], axis=1)
        return np.asarray(pywt.waverec(bands, self.wavelet, "periodization")[:, :width])

    def _bands(self, rows: Array) -> list[Array]:
        import pywt

        return list(pywt.wavedec(np.require(rows, np.float64, ["C", "W"]), self.wavelet, "periodization"))

    def _sizes(self, width: int) -> list[int]:
        return [band.shape[1] for band in self._bands(np.zeros((1, width)))]
