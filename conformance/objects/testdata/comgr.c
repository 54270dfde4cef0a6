// Prints what AMD's comgr reads from the code object on standard input: its ISA, its symbols and its metadata.
#include <amd_comgr.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                  \
  if ((call) != AMD_COMGR_STATUS_SUCCESS) {          \
    fprintf(stderr, "comgr refused: %s\n", #call);   \
    exit(1);                                         \
  }

enum { MAX_TEXT = 4096 };

static void print_node(amd_comgr_metadata_node_t node, const char *path);

static void node_text(amd_comgr_metadata_node_t node, char *text) {
  size_t size;
  CHECK(amd_comgr_get_metadata_string(node, &size, NULL));
  CHECK(size > MAX_TEXT);
  CHECK(amd_comgr_get_metadata_string(node, &size, text));
}

static amd_comgr_status_t print_entry(amd_comgr_metadata_node_t key, amd_comgr_metadata_node_t value, void *path) {
  char name[MAX_TEXT], inner[2 * MAX_TEXT];
  node_text(key, name);
  snprintf(inner, sizeof inner, "%s%s", (char *)path, name);
  print_node(value, inner);
  return AMD_COMGR_STATUS_SUCCESS;
}

static void print_node(amd_comgr_metadata_node_t node, const char *path) {
  char text[MAX_TEXT];
  size_t count;
  amd_comgr_metadata_kind_t kind;
  CHECK(amd_comgr_get_metadata_kind(node, &kind));
  if (kind == AMD_COMGR_METADATA_KIND_MAP) {
    CHECK(amd_comgr_iterate_map_metadata(node, print_entry, (void *)path));
  } else if (kind == AMD_COMGR_METADATA_KIND_LIST) {
    CHECK(amd_comgr_get_metadata_list_size(node, &count));
    for (size_t i = 0; i < count; i++) {
      amd_comgr_metadata_node_t item;
      CHECK(amd_comgr_index_list_metadata(node, i, &item));
      snprintf(text, sizeof text, "%s[%zu]", path, i);
      print_node(item, text);
    }
  } else {
    node_text(node, text);
    printf("%s %s\n", path, text);
  }
}

static amd_comgr_status_t print_symbol(amd_comgr_symbol_t symbol, void *data) {
  char name[MAX_TEXT];
  uint64_t length, size, value;
  amd_comgr_symbol_t again;
  CHECK(amd_comgr_symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_NAME_LENGTH, &length));
  CHECK(length >= MAX_TEXT);
  CHECK(amd_comgr_symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_NAME, name));
  CHECK(amd_comgr_symbol_lookup(*(amd_comgr_data_t *)data, name, &again));
  CHECK(amd_comgr_symbol_get_info(again, AMD_COMGR_SYMBOL_INFO_SIZE, &size));
  CHECK(amd_comgr_symbol_get_info(again, AMD_COMGR_SYMBOL_INFO_VALUE, &value));
  printf("symbol %s %lu %lu\n", name, value, size);
  return AMD_COMGR_STATUS_SUCCESS;
}

int main(void) {
  static char object[1 << 24];
  char isa[MAX_TEXT];
  size_t size = fread(object, 1, sizeof object, stdin);
  amd_comgr_data_t data;
  amd_comgr_metadata_node_t root;
  CHECK(amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &data));
  CHECK(amd_comgr_set_data(data, size, object));
  size = sizeof isa;
  if (amd_comgr_get_data_isa_name(data, &size, NULL) == AMD_COMGR_STATUS_SUCCESS &&
      amd_comgr_get_data_isa_name(data, &size, isa) == AMD_COMGR_STATUS_SUCCESS)
    printf("isa %s\n", isa);
  CHECK(amd_comgr_iterate_symbols(data, print_symbol, &data));
  CHECK(amd_comgr_get_data_metadata(data, &root));
  print_node(root, "");
  return 0;
}
