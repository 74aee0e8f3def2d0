"""The verdict on one sample: searches under each noise model, for each named group."""

from dataclasses import replace
from functools import cached_property

from ..groups import Group, Symmetry
from .assemble import invariant_fit, no_fit, orbit_fit
from .data.pieces import separate_pieces
from .data.sample import MIN_POINTS, Sample
from .evidence import Evidence
from .fit import Fit
from .gaps import refilled
from .propose.assumed import FEW_ROWS, assumed_orbit
from .propose.invariant import find_action
from .readings import Features, Readings
from .refit import fit_model
from .result import Verdict
from .search import COARSE, QUICK, Search, logger
from .verdict.choice import best_of, vetoes
from .verdict.finding import CLEAN, Finding
from .verdict.reasons import REASONS

MORE_ROWS = "There is more: some rows have a structure of their own. Try detect_all."
MORE_COLUMNS = "There may be more: the columns fall into independent sets. Try detect_all."

_MIN_INVARIANT = 50  # rows


class Inquiry:
    """Each step runs when it is first asked for, and only once."""

    def __init__(self, sample: Sample, groups: list[Group], noise: str) -> None:
        self.sample, self.groups, self.noise = sample, groups, noise
        self.requested = tuple(map(str, groups))
        self._searches: dict[Features, list[Search]] = {}

    @cached_property
    def readings(self) -> Readings:
        sample, readings = self.sample, Readings(self.sample)
        normal = self.noise in ("auto", "isotropic") and len(sample) >= MIN_POINTS
        if not sample.complete and normal and not readings.are_counts:
            readings.plain = refilled(readings.plain, sample, self.groups)
        return readings

    def conclude(self, *, assume: bool = False) -> Fit:
        """Return the fit of one orbit; failing that of an action that keeps the cloud, or none."""
        # An action that keeps the cloud is linear, and so preferred to any bent orbit.
        coarse, features = self._decide(COARSE)
        doubtful = coarse is None or coarse.objection or coarse.shared or coarse.layered
        if features is not self.readings.plain:  # the columns that it left out may turn too
            plain = self._searches.get(self.readings.plain, [])
            doubtful = doubtful or any(f.twisted for search in plain for f in search.findings[:1])
        fit = (self._invariant() if doubtful and not assume else None) or self.orbit()
        if fit is None and assume:
            fit = replace(self._fit(self._assumed(), self.best[1], "assumed"), reason=self.reason)
        fit = fit or self._nothing()
        return fit if self.clean else replace(fit, hints=self._hints(fit))

    def orbit(self, *, part: bool = False) -> Fit | None:
        """Return the fit of an accepted orbit. A `part` of a union need not hold most rows."""
        finding, features = self.best
        if finding is None or finding.objection not in ((None, "minority") if part else (None,)):
            return None
        if part and finding.exact and not finding.closed:
            return None  # any piece of a curve would pass for an arc, were enough pieces tried
        return self._fit(finding, features)

    def _fit(self, finding: Finding, features: Features, verdict: Verdict = "orbit") -> Fit:
        evidence = Evidence.of(finding, verdict)
        if finding.is_varying_cycle:
            finding = self._searches_of(features)[0].series.evened(finding)
            evidence = replace(evidence, unevenness=Evidence.of(finding).unevenness)
        fitted = fit_model(
            finding, features, self.sample, forced=self.noise != "auto", plain=verdict != "orbit"
        )
        details = {"spectrum": features.cloud.spectrum, "requested": self.requested}
        return orbit_fit(fitted, evidence, self.sample, **details)

    def _nothing(self) -> Fit:
        return no_fit(
            self.readings.plain, self.sample, reason=self.reason, requested=self.requested
        )

    def _searches_of(self, features: Features) -> list[Search]:
        if features not in self._searches:
            logger.debug("Reading the rows with %s noise", features.noise)
            counts = self.readings.counts(features)
            self._searches[features] = Search.each(features.cloud, self.groups, counts)
        return self._searches[features]

    @property
    def is_thin(self) -> bool:
        """Whether the rows lie closer together than in a cloud with no structure."""
        return self._searches_of(self.readings.plain)[0].series.is_thin

    @cached_property
    def clean(self) -> Finding | None:
        """A linear orbit that leaves only slight noise of one size, and so needs no more search."""
        if self.noise != "auto" or len(self.sample) < MIN_POINTS or self.readings.are_counts:
            return None
        found = (search.run(QUICK) for search in self._searches_of(self.readings.plain))
        return best_of([f for f in found if f and f.noise < CLEAN and self._hides_nothing(f)])

    def _hides_nothing(self, finding: Finding) -> bool:
        """Whether no narrow column can hold a part of the orbit that the finding lacks."""
        leaves_noise = finding.isotropic and not finding.spans_all
        return leaves_noise or finding.is_rounding or finding.uses_every_axis or self.readings.alike

    @cached_property
    def best(self) -> tuple[Finding | None, Features]:
        """The first accepted orbit, or else the best refused one under the likeliest noise."""
        return self._decide(None)

    def _decide(self, depth: int | None) -> tuple[Finding | None, Features]:
        readings = self.readings
        if self.clean:
            return self.clean, readings.plain
        refusals: list[tuple[Finding | None, Features]] = []
        for features in readings if self.noise == "auto" else readings.named(self.noise):
            searches = self._searches_of(features) if len(self.sample) >= MIN_POINTS else []
            # Once the cloud has shown what it is, other noise models get a shorter hearing.
            shown = any(other and other.objection != "blob" for other, _ in refusals)
            for search in searches:
                search.run(COARSE if shown else depth)
            best = best_of([finding for search in searches for finding in search.findings])
            if best and not (best.objection or any(vetoes(other, best) for other, _ in refusals)):
                return best, features
            refusals.append((best, features))
        return refusals[0] if refusals else (None, readings.plain)

    @property
    def reason(self) -> str:
        """What the cloud looks like, by the refused fit that describes it best."""
        telling = [
            (finding.traces_cloud, finding.margin.value, finding.objection)
            for searches in self._searches.values()
            for search in searches
            for finding in search.findings
            if finding.objection not in (None, "blob")
        ]
        key = max(telling)[2] if telling else "blob"
        key = "few" if len(self.sample) < 2 * MIN_POINTS else key
        key = "aperiodic" if self.sample.shape[1] == 1 else key
        return REASONS[str(key)].format(groups=" or ".join(self.requested) or "any group")

    def _hints(self, fit: Fit) -> tuple[str, ...]:
        hints = []
        if fit.has_orbit:
            rows_differ = bool(fit.verdict == "orbit" and self.best[0] and self.best[0].shared)
        else:
            points = self.readings.plain.cloud.points[:2000]
            apart = [len(p) < 0.92 * len(points) for p in separate_pieces(points, 30)]
            rows_differ = "detect_all" not in fit.reason and sum(apart) > 1 and self.is_thin
        if rows_differ:
            hints.append(MORE_ROWS)
        is_whole = (
            fit.has_orbit and fit.model.orbit.dim == 1 and fit.explained_by_column.min() > 0.1
        )
        if fit.verdict != "invariant" and not is_whole and len(self.readings.blocks) > 1:
            hints.append(MORE_COLUMNS)
        return tuple(hints)

    def _invariant(self) -> Fit | None:
        """Return the fit of a linear action that keeps the cloud, if there is one."""
        plausible = self.noise in ("auto", "isotropic") and not self.readings.are_counts
        if not plausible or len(self.sample) < _MIN_INVARIANT:
            return None
        plain = self.readings.plain
        for search in self._searches_of(plain):
            for view in search.views.narrow():
                if action := find_action(view, plain.cloud, search.group):
                    whole = action if search.group is None else find_action(view, plain.cloud, None)
                    groups = [each.representation.group for each in (action, whole) if each]
                    largest = max(groups, key=lambda group: group.dim)
                    symmetry = Symmetry(largest.dim, largest.factors)
                    return invariant_fit(
                        action, symmetry, view, plain, self.sample, requested=self.requested
                    )
        return None

    def _assumed(self) -> Finding:
        """Return the best orbit of the named groups. Without evidence, that is the plainest."""
        refused, features = self.best
        if refused and refused.objection not in ("blob", "filled") and len(self.sample) > FEW_ROWS:
            return refused
        options = [assumed_orbit(features.cloud.points, group) for group in self.groups]
        return max(options, key=lambda option: option.score.value)
