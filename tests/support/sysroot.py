"""A folder that stands for "/" through XLABUILD_SYSROOT: the amdgpu driver's topology, and ROCm's files."""

from pathlib import Path

NODES = "sys/devices/virtual/kfd/kfd/topology/nodes"

# The kernel's format, shortened. Names that merely start alike surround the line that matters.
PROPERTIES = """\
cpu_cores_count {cores}
simd_count {simds}
mem_banks_count 1
max_slots_scratch_cu 32
gfx_target_version {version}
vendor_id {vendor}
drm_render_minor 128
"""


class Sysroot:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(exist_ok=True)

    def put(self, name, text=""):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def cards(self, *versions):
        """Node 0 is the processor, and each `gfx_target_version` is a node after it."""
        for node, version in enumerate([0, *versions]):
            numbers = {"cores": 0, "simds": 80, "vendor": 4098} if version else {"cores": 16, "simds": 0, "vendor": 0}
            self.put(f"{NODES}/{node}/properties", PROPERTIES.format(version=version, **numbers))

    def rocm(self, version, kernels=(), link=True):
        """AMD's packages. `kernels` are the targets that rocBLAS has."""
        self.put(f"opt/rocm-{version}/.info/version", f"{version}-83\n")
        for gfx in kernels:
            self.put(f"opt/rocm-{version}/lib/rocblas/library/TensileLibrary_lazy_{gfx}.dat")
        if link:
            (self.root / "opt/rocm").symlink_to(f"rocm-{version}")

    def rocm_core(self, version, libraries=("libamdhip64.so.7.15.26", "librocblas.so.5"), link=True):
        """AMD's packages from 7.14 on."""
        home = "core-" + ".".join(version.split(".")[:2])
        self.put(f"opt/rocm/{home}/.info/version", f"{version}\n")
        for name in libraries:
            self.put(f"opt/rocm/{home}/lib/{name}")
        if link:
            (self.root / "opt/rocm/core").symlink_to(home)
