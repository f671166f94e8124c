/* Where an engine allows it, the lines change the path of a runtime that it has, and add none: its
 * other settings and the state of its containers then stay. */
#include "node/engines.h"

#include "cli/terminal.h"
#include "text/json.h"

void print_engine_lines(const char *name, const char *launcher, const char *runtime)
{
    SCOPED_ARENA arena = {0};
    puts("\nPoint your engine at it. Where a file has the table or the key already, change it "
         "there.");
    printf("\ncontainerd 1, in /etc/containerd/config.toml; then restart it:\n"
           "  version = 2\n"
           "  [plugins.\"io.containerd.grpc.v1.cri\".containerd.runtimes.runc]\n"
           "  runtime_type = \"io.containerd.runc.v2\"\n"
           "  [plugins.\"io.containerd.grpc.v1.cri\".containerd.runtimes.runc.options]\n"
           "  BinaryName = \"%s\"\n",
           launcher);
    printf("\ncontainerd 2, in /etc/containerd/config.toml; then restart it:\n"
           "  version = 3\n"
           "  [plugins.\"io.containerd.cri.v1.runtime\".containerd.runtimes.runc.options]\n"
           "  BinaryName = \"%s\"\n",
           launcher);
    printf("\nctr, which reads neither, as an option of 'ctr run':\n"
           "  --runc-binary %s\n",
           launcher);
    printf("\nDocker, in /etc/docker/daemon.json; then reload it:\n"
           "  {\"default-runtime\": \"scbpf-%s\",\n"
           "   \"runtimes\": {\"scbpf-%s\": {\"path\": \"%s\"}}}\n",
           name, name, launcher);
    printf(
        "\nCRI-O, in the last file of /etc/crio/crio.conf.d that has the table; then restart it:\n"
        "  [crio.runtime]\n"
        "  default_runtime = \"%s\"\n"
        "  [crio.runtime.runtimes.%s]\n"
        "  runtime_path = \"%s\"\n",
        name, name, launcher);
    printf("\nPodman, in /etc/containers/containers.conf:\n"
           "  [engine]\n"
           "  runtime = \"%s\"\n"
           "  [engine.runtimes]\n"
           "  %s = [\"%s\", %s]\n",
           name, name, launcher, (char *)need(scb_json_quote(runtime, &arena)));
}
