"""Fourier and wavelet features of rows that are signals."""

from dataclasses import KW_ONLY, replace
from typing import Any

import numpy as np
import pywt

from featwise.arrays import Array
from featwise.errors import InputError, listed
from featwise.kernels.threads import map_blocks
from featwise.methods.base import check_choice, estimator
from featwise.methods.cost import Size
from featwise.methods.encoding import learn_encoding
from featwise.methods.extract.base import Extractor, Reconstruction
from featwise.methods.prepare.columns import date_mask
from featwise.operations.base import Operation, mask_of
from featwise.operations.spectrum import FourierSpectrum, Spectrum, WaveletSpectrum
from featwise.operations.structure import Chain, SideBySide, TakeColumns, columns_of
from featwise.table import Labelled, Schema

_BLOCK_CELLS = 2**16


@estimator
class SpectralExtractor(Reconstruction, Extractor):
    """Keeps the coefficients with the most mean energy in the training rows. A subclass supplies ``_spectrum``."""

    _: KW_ONLY
    threshold: float = 0.99
    columns: Any = None

    def cost(self, size: Size) -> float:
        return 1e-3 + 2e-8 * size.cells

    def _spectrum(self) -> Spectrum:
        """Return the transform, with no positions chosen yet."""
        raise NotImplementedError

    def _learn(self, data: Labelled) -> Operation:
        table, spectrum = data.table, self._spectrum()
        self.columns_ = self._signal(table.schema)
        signals = columns_of(table, self.columns_)
        self.encoding_ = learn_encoding(signals, scale=False)

        def energy(start: int, stop: int) -> Array:
            coefficients = spectrum.analyse(self.encoding_.compute(signals.rows(slice(start, stop))))
            return np.asarray(np.einsum("ij,ij->j", coefficients, coefficients))

        step = max(1, _BLOCK_CELLS // len(self.columns_))
        energies = np.sum(map_blocks(energy, len(table), step, self.n_jobs), axis=0) / len(table)
        order = np.argsort(-energies, kind="stable")
        self.energies_ = energies[order]
        self.n_components_ = self._count(self.energies_)
        self.spectrum_ = replace(spectrum, positions=order[: self.n_components_])
        steps = Chain((TakeColumns(self.columns_), self.encoding_, self.spectrum_))
        others = np.flatnonzero(~mask_of(self.columns_, table.schema.width))
        return SideBySide((steps, TakeColumns(others))) if len(others) else steps

    def _signal(self, schema: Schema) -> Array:
        numeric = np.flatnonzero(~schema.nominal & ~date_mask(schema))
        columns = numeric if self.columns is None else schema.find(self.columns)
        if not len(columns):
            raise InputError(f"{type(self).__name__} needs numeric columns, in order, and there are none.")
        if len(nominal := columns[schema.nominal[columns]]):
            raise InputError(f"A signal is made of numbers. Take {listed(schema.take(nominal).names)} out of columns.")
        return columns

    def _encoded(self) -> Schema:
        return self.schema_.take(self.columns_)

    @property
    def components_(self) -> Array:
        width = len(self.columns_)

        def responses(start: int, stop: int) -> Array:
            return self.spectrum_.analyse(np.eye(stop - start, width, start))[:, self.spectrum_.positions]

        return np.vstack(map_blocks(responses, width, max(1, _BLOCK_CELLS // width), self.n_jobs)).T

    def _restore(self, features: Array) -> Array:
        coefficients = np.zeros((len(features), len(self.energies_)))
        coefficients[:, self.spectrum_.positions] = features
        return self.spectrum_.synthesise(coefficients, len(self.columns_))


@estimator
class FourierExtractor(SpectralExtractor):
    """Reads each row's numbers, in order, as a signal, and keeps its strongest Fourier coefficients.

    The same coefficients are kept for every row: those with the most mean energy in training. ``cos3`` and ``sin3``
    are the waves with three cycles per row, and ``cos0`` is the constant. The basis is orthonormal. A missing
    number counts as its column's mean, and the columns outside the signal pass through.

    Parameters
    ----------
    n_components : int, optional
        How many coefficients to keep; a cosine and a sine count as two. It overrides ``threshold``.
    threshold : float
        Keep the fewest coefficients that hold this share of the energy.
    columns : names, positions or a mask, optional
        The signal, in order. The default is every numeric column.

    Attributes
    ----------
    energies_ : each coefficient's mean square, descending, the dropped ones too
    components_ : one row of weights on the signal per kept coefficient; ``loadings_`` names them

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import FourierExtractor
    >>> X = np.outer([1, 2, 3], np.sin(2 * np.pi * 3 * np.arange(16) / 16))
    >>> FourierExtractor().fit(X).get_feature_names_out().tolist()
    ['sin3']
    """

    def _spectrum(self) -> Spectrum:
        return FourierSpectrum(np.empty(0, np.intp))


@estimator
class WaveletExtractor(SpectralExtractor):
    """Like :class:`FourierExtractor`, with wavelets, which suit steps and spikes.

    ``detail2_5`` is the fifth coefficient at level 2; level 1 is the finest. The signal is taken to repeat.

    Parameters
    ----------
    n_components, threshold, columns
        As in :class:`FourierExtractor`.
    wavelet : str
        Any discrete wavelet of PyWavelets, such as ``"haar"`` or ``"db4"``.

    Examples
    --------
    >>> from featwise import WaveletExtractor
    >>> WaveletExtractor().fit([[3, 3, 1, 1], [0, 0, 2, 2]]).get_feature_names_out().tolist()
    ['approx1', 'detail2_1']
    """

    _: KW_ONLY
    wavelet: str = "haar"

    def _spectrum(self) -> Spectrum:
        check_choice("wavelet", self.wavelet, pywt.wavelist(kind="discrete"))
        return WaveletSpectrum(np.empty(0, np.intp), self.wavelet)
