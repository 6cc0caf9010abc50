# Installs what dist/ holds outside the checkout, as users do, and maps the orthophoto $1. `./run prove` sources this.

ortho=$(cd "$(dirname "$1")" && pwd -P)/$(basename "$1")
older=${2:-3.34}
version=$(sed -n 's/^version=//p' "$root/metadata.txt")
need_engine
uv=$(uv_program)
work=$(mktemp -d "$cache/proof-XXXXXX")
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
cd "$work"

# check NAME: the same buildings as the checkout finds, which are some.
check() {
  engine_python - "$1" <<'END'
import sys
from aftermap.engine.vectors import read_layer
found, wanted = (sorted(read_layer(f"{name}.gpkg").fields["uid"]) for name in (sys.argv[1], "checkout"))
if not wanted or found != wanted:
    sys.exit(f"FAILED {sys.argv[1]}: {len(found)} buildings, not the checkout's {len(wanted)}")
print(f"PASSED {sys.argv[1]}: {len(found)} buildings")
END
}

# prove_qgis VERSION SETUP_ARGUMENTS...: a fresh profile, a read-only plugin folder and a fresh engine.
prove_qgis() (
  name=qgis-$1
  if [ "$1" != 3.44 ]; then
    qgis_prefix=$cache/$name
    printf 'channels: [conda-forge, nodefaults]\ndependencies: [qgis=%s]\n' "$1" >"$name.yml"
    once "$qgis_prefix.done" create_qgis "$qgis_prefix" "$work/$name.yml"
  fi
  shift
  profile=$work/$name
  plugins=$profile/profiles/default/python/plugins
  export AFTERMAP_HOME="$work/$name 地震"
  ! in_qgis python -c 'import torch' 2>/dev/null || fail "$name has torch, so it proves nothing."
  mkdir -p "$plugins"
  "$python" -m zipfile -e "$root/dist/aftermap-$version.zip" "$plugins"
  chmod -R a-w "$plugins/aftermap"
  in_qgis qgis_process plugins enable aftermap >/dev/null
  in_qgis qgis_process run aftermap:setup "$@"
  in_qgis qgis_process run aftermap:buildings --INPUT="$ortho" --OUTPUT="$work/$name.gpkg"
)

# prove_pip NAME REQUIREMENT: pip installs Aftermap. uv brings its dependencies from its cache, and pip checks them.
prove_pip() {
  "$python" -m venv "$1"
  "$1/bin/pip" install --quiet --no-deps "$2"
  "$uv" pip install --quiet --system-certs --python "$1/bin/python" --requirements - <"$root/requirements.txt"
  "$1/bin/pip" check
  "$1/bin/aftermap" buildings "$ortho" -o "$1.gpkg"
  check "$1"
}

"$python" -P "$root/cli/launch.py" buildings "$ortho" -o checkout.gpkg
prove_qgis 3.44 --TORCH="${AFTERMAP_TORCH:-auto}" --OUTPUT="$work/bundle.zip"
check qgis-3.44
prove_qgis "$older" --BUNDLE="$work/bundle.zip"
check "qgis-$older"
prove_pip wheel "$root/dist/aftermap-$version-py3-none-any.whl"
prove_pip git "git+$("$python" -I -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$root")"
