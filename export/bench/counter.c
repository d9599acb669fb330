/* A plugin for qemu 7.2 that keeps the number of instructions run so far in the first 8 bytes of a file.
 * The emulated program maps that file too, and so reads the count as it would a clock.
 * The addition is not atomic, so the count holds only while one thread runs at a time.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Debian does not ship qemu-plugin.h. These are the parts of its version 1 that we call. */
int qemu_plugin_version = 1;
enum { ADD_U64 };
struct block;
size_t qemu_plugin_tb_n_insns(const struct block *);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_tb_exec_inline(struct block *, int operation, void *place, uint64_t amount);

static uint64_t *count;

static void on_translation(uint64_t plugin, struct block *block) {
    qemu_plugin_register_vcpu_tb_exec_inline(block, ADD_U64, count, qemu_plugin_tb_n_insns(block));
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv) {
    int file = open(getenv("INSTRUCTION_COUNT_FILE"), O_RDWR);
    count = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    return count == MAP_FAILED;
}
