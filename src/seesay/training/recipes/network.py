"""What the recipes of networks share: the steps that each may do in its own way, the folds, and the model's files."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import torch
from accelerate import Accelerator

from seesay.consent import NO_SPEAKER, choose_voice
from seesay.corpus.corpus import Caption, Corpus
from seesay.errors import SeesayError, UsageError, note
from seesay.files.progress import one_bar
from seesay.files.tables import write_table
from seesay.language.vocabulary import SPECIALS, Vocabulary
from seesay.metrics.cider import cider
from seesay.models.confidence import CLOSE, calibrate
from seesay.models.english import TERMS, english_captions
from seesay.models.folder import ModelFolder
from seesay.models.info import FORMAT, Calibration, ModelInfo, SureFrom
from seesay.models.nearest import StoredDescription, save_descriptions
from seesay.models.real_words import save_real_words
from seesay.models.validation import TrainingPictures, Transcript, Trial, Verdict, weigh
from seesay.overrides import checked
from seesay.search.graphs import Graphs
from seesay.search.settings import SearchSettings
from seesay.speech.language_files import write_language_files
from seesay.speech.narrator import Narrator
from seesay.speech.recorded.voice import FOLDER as VOICE_FOLDER
from seesay.speech.voice_names import RECORDED
from seesay.speech.voices import default_voice
from seesay.training.card import Card, confidence_section
from seesay.training.networks.base import FeatureStatistics, Network, TorchGraphs
from seesay.training.networks.batches import Batches, feature_statistics
from seesay.training.networks.dataset import Attempt, Dataset, attempt_dev, gather
from seesay.training.networks.english_start import start_from_english
from seesay.training.networks.export import check_export, export_encoder, export_graphs, round_weights
from seesay.training.networks.loop import CURVE_COLUMNS, Checkpoints, Trainer
from seesay.training.networks.meaning import fit_meaning_map
from seesay.training.networks.plan import Examples, N, NetworkSettings, Plan
from seesay.training.networks.pseudo_features import pseudo_features_for
from seesay.training.recipes.base import SPEAKER_OPTION, Job, Recipe, Writer, count_sources
from seesay.training.request import Request
from seesay.training.retraining import earlier_model, refuse_losing_voice
from seesay.training.selection import Selection, all_captions, choose_pictures, is_small
from seesay.training.stored import playable, recordings_notice, store_recordings
from seesay.training.transcription import Transcription
from seesay.training.voice.add import corpus_voice
from seesay.vision.settings import DEFAULT_ENCODER, EncoderSettings, encoder_settings

if TYPE_CHECKING:
    from seesay.training.networks.dev import DevSet

_FOLD_CAPTIONS = 500  # that all folds together learn from, unless one alone has more
_FOLD_PIECES = 2500  # the same, for a network that starts from `en`
_ENOUGH_ATTEMPTS = 300
_FINISHING_SHARE, _VOICE_EPOCHS = 0.1, 10

_CHECKED_PICTURES = 5
_HOLDS_CAPTIONS = "It holds its training captions, and the names of their pictures. It often answers with one of them."
_STORED_ALONE = "To save time, {:,} of those pictures were answered from the stored captions alone, with no network."
_CHOSEN_ON_DEV = (
    "The epoch and the search were chosen on dev, so a test split is the fairer measure: `seesay evaluate`. "
    "`curves.csv` has each epoch."
)


class NetworkRecipe(Recipe[N]):
    """No step changes the recipe: what a later step needs of an earlier one is among its arguments."""

    settings_type: ClassVar[type[NetworkSettings]]
    needs_dev: ClassVar[bool] = True  # or else a small corpus sets no picture aside, and is cross-validated
    learns_doubt: ClassVar[bool] = False  # the papers' recipes only doubt their least likely captions
    advice_on_loss: ClassVar[str] = "The warnings above say why. `--recipe nearest` needs no transcription."
    default_encoder: ClassVar[str] = DEFAULT_ENCODER
    transcription: Transcription | None = None  # with it, the model can get its speaker's voice

    def __init__(self, settings: N, corpora: Sequence[Corpus]) -> None:
        super().__init__(settings, corpora)
        if settings.speaker:  # a wrong name should not wait for the end of training
            choose_voice(all_captions(corpora), settings.speaker, SPEAKER_OPTION)

    @classmethod
    def read_settings(cls, values: Mapping[str, str], encoder: str) -> NetworkSettings:
        return checked(cls.settings_type, values)

    @classmethod
    def prepare(cls, request: Request, corpora: Sequence[Corpus]) -> tuple[Any, EncoderSettings, Selection]:
        encoder = encoder_settings(request.encoder or cls.default_encoder).name
        # A voice that is kept is not built again.
        settings = cls.read_settings(
            request.settings | ({"speaker": NO_SPEAKER} if request.keep_voice else {}), encoder
        )
        use_all = not cls.needs_dev and is_small(corpora)
        selection = choose_pictures(corpora, use_all, settings.pictures, settings.dev_pictures)
        return settings, encoder_settings(encoder, settings.grid, settings.precision), selection

    @contextmanager
    def fitted(self, job: Job) -> Iterator[Writer | None]:
        """Train, or finish a run that was stopped."""
        request = job.request
        if not (request.keep_voice or any(caption.audio for caption in all_captions(self.corpora))):
            refuse_losing_voice(request)
        accelerator = Accelerator(cpu=not (torch.cuda.is_available() or torch.backends.mps.is_available()))
        checkpoints, is_first = Checkpoints(request.out), accelerator.is_main_process
        with checkpoints.held() if is_first else nullcontext():
            dataset = gather(self, job, accelerator)
            plan = dataset.plan
            note(
                f"Training on {len(plan.targets)} captions and {len(dataset.rows)} pictures, "
                f"with a vocabulary of {len(plan.vocabulary)}, on {accelerator.device.type}."
            )
            if plan.from_english:
                note(TERMS)
            run = [FORMAT, self.name, plan.settings.model_dump(mode="json"), job.encoder.model_dump(), dataset.digest()]
            checkpoints.load(json.dumps(run), request.overwrite)
            runs = _Runs(self, dataset, job.encoder, accelerator, checkpoints)
            with one_bar("Training", runs.work()) if is_first else nullcontext():
                attempts = runs.cross_validate()
                network, curves = runs.fit(dataset)
                yield partial(_write, self, job, dataset, network, curves, attempts) if is_first else None
        if is_first:
            checkpoints.remove()
        accelerator.end_training()

    def tokenize(self, captions: Sequence[Caption]) -> list[list[str]]:
        """Words, characters, phones or units; none for a caption that lacks them."""
        raise NotImplementedError

    def plan(self, examples: Examples) -> Plan[N]:
        raise NotImplementedError

    def build_network(self, plan: Plan[N], features: FeatureStatistics) -> Network:
        raise NotImplementedError

    def build_optimizer(self, plan: Plan[N], network: Network) -> torch.optim.Optimizer:
        return torch.optim.Adam(network.parameters(), lr=plan.settings.rate)

    def rate_factor(self, progress: float) -> float:
        """What the learning rate is multiplied by, as training goes from 0 to 1."""
        return 1.0

    def untuned_search(self, plan: Plan[N]) -> SearchSettings:
        """The search that the model ships with, unless dev chooses a better one."""
        return plan.search

    def tune_search(self, search: SearchSettings, graphs: Graphs, dev: "DevSet", folder: Path) -> SearchSettings:
        """The search that the model ships with, chosen on dev. `folder` is the model's, for a record of that."""
        return search

    def voice(self) -> str:
        return self.settings.voice or default_voice(self.language)

    def spelled_sentences(self, examples: Examples, vocabulary: Vocabulary) -> list[list[str]]:
        """The word tokens that the model's lexicon and word model are made from."""
        if self.kind not in ("words", "chars"):
            return []
        return [*examples.sentences, vocabulary.entries[len(SPECIALS) :]]

    def write_parts(self, folder: Path, examples: Examples) -> list[str]:
        """Add files of the recipe's own to the model folder. Returns paragraphs for the model card."""
        settings = self.settings
        if self.transcription is None or settings.voice not in (None, RECORDED):
            return []
        phones = self.transcription.phones
        return corpus_voice(examples.captions, phones, folder, settings.speaker, settings.voice_minutes)


class _Runs:
    """The networks that are trained on one dataset: one for each fold, and then the model's own."""

    def __init__(
        self,
        recipe: NetworkRecipe[Any],
        dataset: Dataset,
        encoder: EncoderSettings,
        accelerator: Accelerator,
        checkpoints: Checkpoints,
    ) -> None:
        self._recipe, self._dataset, self._encoder = recipe, dataset, encoder
        self._accelerator, self._checkpoints = accelerator, checkpoints

    @cached_property
    def _english(self) -> dict[int, list[list[int]]]:
        return english_captions(self._dataset.features, self._dataset.rows)

    @cached_property
    def _folds(self) -> tuple[list[list[int]], list[list[int]]]:
        """Those that a network is trained without, which are as many as is cheap, and the others."""
        dataset, plan = self._dataset, self._dataset.plan
        count = plan.settings.folds
        if dataset.dev.rows or count == 0:
            return [], []
        if count is None:
            cheap = (
                _FOLD_PIECES / sum(map(len, plan.targets)) if plan.from_english else _FOLD_CAPTIONS / len(plan.targets)
            )
            count = max(1, round(cheap / 0.8))
        found = dataset.selection.folds(dataset.rows)
        return found[:count], found[count:]

    def work(self) -> float:
        """What is left to do, in pieces to learn. Trying, exporting and a voice count by a rough rule."""
        plan, examples = self._dataset.plan, self._dataset.everything
        sizes = np.array(list(map(len, plan.targets)))
        left = self._folds[0][len(self._checkpoints.folds) :]
        learnt = sizes.sum() + sum(sizes[~np.isin(examples.pictures, rows)].sum() for rows in left)
        recorded = sizes[[caption.audio is not None for caption in examples.captions]].sum()
        return float(learnt * plan.settings.epochs * (1 + _FINISHING_SHARE) + _VOICE_EPOCHS * recorded)

    def cross_validate(self) -> list[Attempt]:
        dataset, finished, (chosen, others) = self._dataset, self._checkpoints.folds, self._folds
        is_first = self._accelerator.is_main_process
        for rows in chosen[len(finished) :]:
            note(f"Trial {len(finished) + 1} of {len(chosen)}: training without {len(rows)} pictures, to test on them.")
            part = dataset.holding_out(rows, self._recipe)
            network, _ = self.fit(part, is_trial=True)
            tried = attempt_dev(part, TorchGraphs(network), self._recipe.untuned_search(part.plan)) if is_first else []
            finished.append(list(map(asdict, tried)))
        attempts = [Attempt(**attempt) for fold in finished for attempt in fold]
        # The stored captions have most of the votes, and trying them alone takes no training.
        for rows in others if dataset.plan.from_english and is_first else ():
            if len(attempts) < _ENOUGH_ATTEMPTS:
                attempts += attempt_dev(dataset.holding_out(rows, self._recipe), None, dataset.plan.search)
        if chosen:
            note(f"Training on all {len(dataset.rows)} pictures.")
        return attempts

    def fit(self, dataset: Dataset, is_trial: bool = False) -> tuple[Network, list[list[Any]]]:
        """The trained network and its curves. Unless it is a trial, a dev split chooses the epoch."""
        plan, accelerator, saved = dataset.plan, self._accelerator, self._checkpoints.take_saved()
        pseudo = pseudo_features_for(dataset, self._recipe, self._encoder, accelerator) if dataset.bare else None
        batches = Batches(dataset.features, pseudo, dataset.everything.pictures, plan.targets, accelerator.device)
        torch.manual_seed(plan.settings.seed)
        network = self._recipe.build_network(plan, feature_statistics(dataset.features, dataset.rows))
        if plan.from_english and not saved:
            start_from_english(network, plan, dataset.everything.pictures, self._english)
        dev = dataset.dev if dataset.dev.rows and not is_trial else None
        trainer = Trainer(self._recipe, plan, network, batches, dev, accelerator, self._checkpoints, is_trial)
        return trainer.run(saved), trainer.progress.curves


def _write(
    recipe: NetworkRecipe[Any],
    job: Job,
    dataset: Dataset,
    network: Network,
    curves: list[list[Any]],
    attempts: list[Attempt],
    draft: Path,
) -> tuple[ModelInfo, Card]:
    """Choose the search, fit confidence, and export the network.

    `attempts` are those of cross-validation. Where there is a dev split, the network is tried on that.
    """
    note("Writing the model.")
    dev, plan, examples, pooled = dataset.dev, dataset.plan, dataset.examples, dataset.pooled
    card = Card(recipe.summary, _sources(job.request, dataset), [_HOLDS_CAPTIONS, TERMS] if plan.from_english else [])
    round_weights(network)
    search = recipe.untuned_search(plan)
    if dev.rows:
        search = recipe.tune_search(search, TorchGraphs(network), dev, draft)
        attempts = attempt_dev(dataset, TorchGraphs(network), search)
        card.scores = [_CHOSEN_ON_DEV, dev.scores_table([attempt.tokens for attempt in attempts])]
    if attempts and not any(attempt.ids for attempt in attempts if attempt.by_network):
        raise SeesayError("The network ends no sentence. Train for longer: --epochs N --overwrite.")
    two_pictures = dataset.features.take([dataset.rows[-1], dataset.rows[0]])
    info = recipe.model_info(
        job,
        pooled[dataset.rows],
        answerer="consensus" if dataset.consensus else "network",
        voice=recipe.voice(),
        search=search,
        calibration=_calibration(attempts, card, by_consensus=bool(dataset.consensus)),
        graphs=export_graphs(network, two_pictures, draft),
        vocabulary=tuple(plan.vocabulary.entries),
    )
    checked = dataset.features.take((dev.rows or dataset.rows)[:_CHECKED_PICTURES])
    check_export(ModelFolder(draft, info), network, checked, dataset.consensus)
    (dataset.consensus or dataset.clusters).save(draft)
    if dataset.consensus:
        card.remarks += _store(draft, dataset, _to_play(recipe, job.request, examples.captions))
    if plan.words:
        save_real_words(draft, plan.words)
    export_encoder(job.encoder, draft)
    spelled = recipe.spelled_sentences(examples, plan.vocabulary)
    write_language_files(draft, info.kind, info.language, spelled, info.writing)
    if info.kind in ("phones", "units"):
        fit_meaning_map(examples.sentences, pooled[examples.pictures]).save(draft)
    card.remarks += recipe.write_parts(draft, examples)
    if (draft / VOICE_FOLDER).is_dir():
        info = info.model_copy(update={"voice": RECORDED})
    write_table(draft / "curves.csv", CURVE_COLUMNS, curves)
    card.verdict = _judge(draft, info, dataset, attempts)
    if card.verdict and recipe.learns_doubt:
        info = info.model_copy(update={"sure_from": SureFrom(familiarity=card.verdict.sure_from)})
    elif card.verdict:
        card.verdict = replace(card.verdict, sure_from=info.sure_from.familiarity)
    if plan.settings.folds == 0 and not dev.rows:
        card.unscored = "with folds=0, no picture was held out"
    if alone := sum(not attempt.by_network for attempt in attempts):
        card.scores.append(_STORED_ALONE.format(alone))
    return info, card


def _to_play(recipe: NetworkRecipe[Any], request: Request, captions: Sequence[Caption]) -> list[Caption]:
    """The captions whose recordings the model may hold."""
    earlier, speaker = earlier_model(request), request.settings.get("speaker")
    several = len({caption.speaker for caption in captions if caption.audio}) > 1
    # A voice that is kept does not tell who was named for it.
    is_unknown = speaker is None and several and earlier and earlier.info.speakers == "named"
    if is_unknown or recipe.settings.voice not in (None, RECORDED):
        return []
    try:
        return choose_voice(captions, speaker, SPEAKER_OPTION)
    except UsageError:  # several speakers and no choice among them, which building the voice warns of
        return []


def _store(draft: Path, dataset: Dataset, to_play: list[Caption]) -> list[str]:
    """Write whose picture each stored caption is, and its recording. Returns paragraphs for the card."""
    captions, pictures = dataset.everything.captions, dataset.selection.pictures
    held = {captions[n] for own in dataset.stored.values() for n in own}
    lengths = playable([caption for caption in to_play if caption in held])
    numbers = {caption: number for number, caption in enumerate(lengths)}
    descriptions = [
        StoredDescription(source=pictures[row].id, picture=place, recording=numbers.get(captions[n]))
        for place, (row, own) in enumerate(dataset.stored.items())
        for n in own
    ]
    save_descriptions(draft, descriptions)
    store_recordings(draft, list(lengths))
    return recordings_notice(lengths.values())


def _sources(request: Request, dataset: Dataset) -> list[tuple[str, int | str, int]]:
    sources = count_sources(dataset.selection.corpus_names, dataset.examples.pictures)
    if request.text:
        bare = sum(picture < 0 for picture in dataset.everything.pictures)
        sources.append((", ".join(path.name for path in request.text), "none", bare))
    return sources


def _calibration(attempts: list[Attempt], card: Card, by_consensus: bool) -> Calibration | None:
    said = [attempt for attempt in attempts if attempt.ids]
    if not said and by_consensus:
        return Calibration(unfamiliar_below=CLOSE, spread=1)
    if not said:
        card.confidence = "No picture was held out, so `confidence` is null and no picture is unsure."
        return None
    scores = cider([attempt.tokens for attempt in said], [attempt.references for attempt in said])
    likeness = np.array([attempt.likeness for attempt in said])
    calibration, bins = calibrate([attempt.candidate for attempt in said], likeness, scores, by_consensus)
    if bins:
        card.confidence = confidence_section(bins)
    return calibration


def _judge(draft: Path, info: ModelInfo, dataset: Dataset, attempts: list[Attempt]) -> Verdict | None:
    """Weigh the attempts against the fixed caption, and note in the folder which pictures were learnt."""
    narrator = Narrator(draft, info.kind, info.language, info.voice, info.writing)

    def as_said(pieces: list[list[str]]) -> Transcript:
        is_spelled = pieces and info.kind in ("words", "chars")
        return Transcript(pieces=pieces, text=narrator.read(pieces).text if is_spelled else None)

    def written(tokens: list[str]) -> Transcript:
        return as_said([[token] for token in tokens])

    said = [as_said(attempt.pieces) for attempt in attempts]
    fixed = [written(attempt.fixed) for attempt in attempts]
    keys, cross_validated = dataset.selection.keys, not dataset.dev.rows
    held_out = [(n, keys[one.row]) for n, one in enumerate(attempts) if cross_validated and one.by_network]
    TrainingPictures(
        pictures=sorted({keys[row] for row in dataset.rows}),
        said={key: said[n] for n, key in held_out},
        fixed={key: fixed[n] for n, key in held_out},
    ).save(draft)
    trials = [
        Trial(said[n], fixed[n], list(map(written, one.references)), one.familiarity) for n, one in enumerate(attempts)
    ]
    return weigh(dataset.measure, trials, cross_validated)
