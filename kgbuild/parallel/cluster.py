"""Joining a Ray cluster that is already running, and sharing its CPUs and GPUs out."""

import logging
import os
import re
import shutil
import socket
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from kgbuild.analysis import Analyser
from kgbuild.errors import UsageError
from kgbuild.parallel.actors import Actors

_DEVICES = ("auto", "cpu", "cuda", "cpu:0")
_HOST_AND_PORT = re.compile(r"\[?([\w.:-]+?)\]?:(\d{1,5})")
_SECONDS_TO_CONNECT = 5
# Left to itself, Ray tries a wrong address twenty times.
_RAY_SETTINGS = {"RAY_NUM_REDIS_GET_RETRIES": "1", "RAY_py_gcs_connect_timeout_s": str(_SECONDS_TO_CONNECT)}


@contextmanager
def open_actors(
    address: str, analyser: Analyser, n_workers: int | None
) -> Iterator[tuple[Actors[Analyser], Actors[Analyser] | None]]:
    """The workers, and with an accelerator the actors that hold the model."""
    if analyser.device not in _DEVICES:
        raise UsageError(
            f"Ray shares out the GPUs, so --device is auto, cpu or cuda, not '{analyser.device}'"
        )
    with ExitStack() as stack:
        with TemporaryDirectory() as parcel:  # Ray has its own copy once it is joined
            packed = _pack(analyser, Path(parcel))
            resources = stack.enter_context(join(address, Path(parcel)))
        device, n_workers, n_models = share_out(resources, analyser.device, n_workers)
        packed = replace(packed, device=device)
        # A model's actor claims no CPU, so that workers can never keep it from its GPU.
        models = Actors(packed, n_models, n_cpus=0, n_gpus=int(device == "cuda")) if n_models else None
        yield stack.enter_context(Actors(packed, n_workers)), models and stack.enter_context(models)


def share_out(resources: Mapping[str, float], device: str, n_workers: int | None) -> tuple[str, int, int]:
    """The device, the number of workers and the number of model actors."""
    n_cpus, n_gpus = int(resources.get("CPU", 0)), int(resources.get("GPU", 0))
    if device == "auto":
        device = "cuda" if n_gpus else "cpu"
    if device == "cuda" and not n_gpus:
        raise UsageError("the Ray cluster has no GPU; add a node with one, or use --device cpu")
    if not n_cpus and not n_workers:
        raise UsageError("the Ray cluster offers no CPUs; add a node, or give --workers N if it autoscales")
    n_models = {"cpu": 0, "cpu:0": 1, "cuda": n_gpus}[device]
    return device, n_workers or max(1, n_cpus - n_models), n_models


@contextmanager
def join(address: str, parcel: Path) -> Iterator[Mapping[str, float]]:
    """Gives the cluster's resources. Each node gets a copy of `parcel`, in which its actors run."""
    if not find_spec("ray"):
        raise UsageError("--ray needs Ray here and on every node; run pip install 'kgbuild[ray]'")
    if address == "auto":
        address = os.environ.get("RAY_ADDRESS") or address  # as Ray would, so that this one is checked too
    if address != "auto":
        _knock(address)
    for name, value in _RAY_SETTINGS.items():
        os.environ.setdefault(name, value)
    import ray

    if ray.is_initialized():
        raise UsageError("kgbuild joins the cluster as a job of its own; call ray.shutdown() first")
    try:
        try:
            ray.init(
                address,
                runtime_env={"working_dir": str(parcel)},
                logging_level=logging.CRITICAL,
                log_to_driver=False,
            )
        except ray.exceptions.AuthenticationError:
            raise UsageError(
                "Ray's token is missing or wrong; put the cluster's in RAY_AUTH_TOKEN or ~/.ray/auth_token"
            ) from None
        except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            first_sentence = re.split(r"\.(?:\s|$)|\n", str(error.__cause__ or error).strip())[0]
            raise UsageError(
                f"cannot join a Ray cluster at {address} ({first_sentence}); "
                "run kgbuild on one of its nodes, with the address that `ray start` printed"
            ) from None
        yield ray.cluster_resources()
    finally:
        ray.shutdown()  # ends the job, and its actors with it


def _knock(address: str) -> None:
    """Only a host and a port pass, for at "local" or "" Ray would start a cluster."""
    match = _HOST_AND_PORT.fullmatch(address)
    if not match or int(match[2]) > 65535:
        raise UsageError(f"'{address}' is no address of a running Ray cluster; give HOST:PORT, or auto")
    try:
        socket.create_connection((match[1], int(match[2])), _SECONDS_TO_CONNECT).close()
    except (OSError, UnicodeError) as error:
        raise UsageError(
            f"no Ray cluster answers at {address} ({error}); check the address that `ray start` printed"
        ) from None


def _pack(analyser: Analyser, parcel: Path) -> Analyser:
    """Copy the analyser's files into the parcel, and give the analyser that finds them from inside it."""
    extractor, catalogues = Path("extractor"), Path("catalogues")
    for folder, copy in ((analyser.extractor_folder, extractor), (analyser.catalogue_folder, catalogues)):
        (parcel / copy).mkdir()
        for path in folder.glob("[!.]*") if folder else ():
            if path.is_file():
                shutil.copyfile(path, parcel / copy / path.name)
    return replace(analyser, extractor_folder=extractor, catalogue_folder=catalogues)
