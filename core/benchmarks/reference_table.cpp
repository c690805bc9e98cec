// The figures are those that tensordict's maintainers published on pull request 543 of pytorch/tensordict, on
// 11 October 2023: Python, on a hosted CI runner's CPU.

#include "core/benchmarks/reference_table.h"

#include <algorithm>
#include <array>

namespace tdscope {
namespace {

struct Published {
  std::string_view name;
  double maxMicroseconds;
  double meanMicroseconds;
  double opsPerSecond;
  double opsPerSecondBefore;
};

constexpr std::array<Published, 105> kPublished{{
    {"plain_set_nested", 125.3, 20.3075, 49242.8, 45923},
    {"plain_set_stack_nested", 1501.4, 206.2, 4849.7, 4370.2},
    {"plain_set_nested_inplace", 2082.6, 29.1581, 34295.8, 33735.1},
    {"plain_set_stack_nested_inplace", 5172.5, 284.2, 3519.2, 3832.6},
    {"items", 2128.8, 3.9267, 254664.8, 256357.9},
    {"items_nested", 2643.6, 395.8, 2526.8, 2508},
    {"items_nested_locked", 6517, 396.2, 2524.1, 2487.6},
    {"items_nested_leaf", 3454.1, 244.5, 4090, 4018.9},
    {"items_stack_nested", 4801.9, 2464, 405.8515, 392.1884},
    {"items_stack_nested_leaf", 7446.1, 2365.2, 422.7905, 447.091},
    {"items_stack_nested_locked", 6982, 1364.3, 732.974, 782.3738},
    {"keys", 1331.2, 5.3127, 188229, 192722.4},
    {"keys_nested", 2337.4, 189.2, 5285.4, 4931.7},
    {"keys_nested_locked", 9109.3, 186.7, 5356.3, 5280.6},
    {"keys_nested_leaf", 2888, 185.3, 5396, 5378.7},
    {"keys_stack_nested", 7608.9, 2312.7, 432.3881, 417.165},
    {"keys_stack_nested_leaf", 5341.4, 2423.1, 412.6955, 417.2773},
    {"keys_stack_nested_locked", 2602.8, 1111.2, 899.8917, 883.0447},
    {"values", 319.1, 1.4503, 689517.9, 694767.5},
    {"values_nested", 2464.9, 69.4485, 14399.2, 13919.9},
    {"values_nested_locked", 1225.4, 66.6422, 15005.5, 14180.5},
    {"values_nested_leaf", 4954, 60.798, 16447.9, 15683.6},
    {"values_stack_nested", 6271.7, 1992, 502.0035, 508.0448},
    {"values_stack_nested_leaf", 3944.5, 1975.5, 506.2131, 494.4853},
    {"values_stack_nested_locked", 2515.5, 902.6, 1107.9, 1142.3},
    {"membership", 1475.3, 2.1855, 457563.5, 558915.6},
    {"membership_nested", 1203.4, 4.3104, 231995.9, 248567.5},
    {"membership_nested_leaf", 920.6, 4.352, 229778.3, 235552.1},
    {"membership_stacked_nested", 1133.1, 16.2057, 61706.6, 61899.9},
    {"membership_stacked_nested_leaf", 426, 15.9529, 62684.6, 58825.7},
    {"membership_nested_last", 4569.6, 8.7793, 113904.9, 118679.2},
    {"membership_nested_leaf_last", 1203.9, 8.7112, 114794.6, 114058.4},
    {"membership_stacked_nested_last", 2962.8, 275.1, 3635.6, 3609.5},
    {"membership_stacked_nested_leaf_last", 1253.1, 20.0917, 49771.7, 49347.6},
    {"nested_getleaf", 1422.4, 17.0221, 58747.2, 55006.2},
    {"nested_get", 342, 16.0486, 62310.5, 59819.6},
    {"stacked_getleaf", 3280.8, 1090.2, 917.2474, 924.4855},
    {"stacked_get", 6961.1, 1056.3, 946.6659, 973.6335},
    {"nested_getitemleaf", 1462.6, 17.1725, 58232.6, 56385.8},
    {"nested_getitem", 1162.9, 16.3148, 61294.2, 60559.5},
    {"stacked_getitemleaf", 6887.7, 1098, 910.756, 893.2261},
    {"stacked_getitem", 3198.8, 1021.3, 979.1509, 1019.3},
    {"lock_nested", 83507.5, 1929.9, 518.1509, 541.143},
    {"lock_stack_nested", 111600, 24453.4, 40.8941, 39.1593},
    {"unlock_nested", 79714.4, 1875.6, 533.1647, 511.8164},
    {"unlock_stack_nested", 121700, 25271.9, 39.5696, 38.7493},
    {"flatten_speed", 6283.8, 1120.3, 892.6516, 849.1616},
    {"unflatten_speed", 4861.1, 2057, 486.1485, 477.8297},
    {"common_ops", 3740.8, 1660, 602.4168, 627.6735},
    {"creation", 826.5, 6.5975, 151572.7, 141898.9},
    {"creation_empty", 1293.5, 15.5652, 64245.8, 60557},
    {"creation_nested_1", 1574.1, 28.8176, 34701, 30799.5},
    {"creation_nested_2", 1013.6, 32.2518, 31006, 28441.1},
    {"clone", 940.6, 33.1811, 30137.6, 30486.4},
    {"getitem[int]", 4910.4, 38.1325, 26224.3, 26693},
    {"getitem[slice_int]", 1664.9, 79.1019, 12641.9, 12822.5},
    {"getitem[range]", 1255.5, 138, 7247.9, 8037.8},
    {"getitem[tuple]", 2560.2, 70.2189, 14241.2, 15870.5},
    {"getitem[list]", 1452.4, 134.1, 7459.2, 7772.5},
    {"setitem_dim[int]", 844.7, 61.4634, 16269.8, 16541},
    {"setitem_dim[slice_int]", 2603, 117, 8548.7, 10418.8},
    {"setitem_dim[range]", 1755.7, 150.4, 6647.8, 7131},
    {"setitem_dim[tuple]", 2772, 83.3356, 11999.7, 12137.9},
    {"setitem", 2857.1, 49.2693, 20296.6, 21848.1},
    {"set", 1987, 47.0715, 21244.3, 22452.6},
    {"set_shared", 2954.2, 327.5, 3053.2, 2916.1},
    {"update", 4898.8, 55.7, 17953.3, 19285.8},
    {"update_nested", 3066.3, 73.0738, 13684.8, 12846.9},
    {"set_nested", 8326.3, 53.5936, 18659, 20138},
    {"set_nested_new", 3201.9, 76.6758, 13041.9, 13863.3},
    {"select", 4114.7, 139.9, 7147.9, 7720.6},
    {"unbind_speed", 3755, 782.1, 1278.6, 1334.8},
    {"unbind_speed_stack0", 88399.4, 10481.8, 95.4036, 96.8713},
    {"unbind_speed_stack1", 4615.2, 1.2389, 807170.4, 1047200},
    {"creation[device0]", 6043.1, 607.3, 1646.7, 1644.6},
    {"creation_from_tensor", 7909.5, 677.8, 1475.5, 1654.5},
    {"add_one[memmap_tensor0]", 3912.4, 72.7928, 13737.6, 15886.7},
    {"contiguous[memmap_tensor0]", 1045.9, 13.5892, 73588, 80844.6},
    {"stack[memmap_tensor0]", 2203, 47.8967, 20878.3, 21994},
    {"memmaptd_index", 5181.8, 418.7, 2388.1, 2586.1},
    {"memmaptd_index_astensor", 7405.3, 1925.3, 519.3883, 488.3396},
    {"memmaptd_index_op", 7478.5, 5134.1, 194.7777, 190.9614},
    {"reshape_pytree", 2601.3, 41.5962, 24040.7, 25061.4},
    {"reshape_td", 1494.5, 52.9956, 18869.5, 18693.9},
    {"view_pytree", 2625.8, 38.8592, 25733.9, 26549.4},
    {"view_td", 891.8, 10.0651, 99352.9, 101949.2},
    {"unbind_pytree", 1060.9, 48.0864, 20795.9, 21646.5},
    {"unbind_td", 2360.1, 131, 7634.3, 8394.3},
    {"split_pytree", 2340.7, 51.1323, 19557.1, 22853},
    {"split_td", 3077.1, 154.6, 6467.9, 6874.9},
    {"add_pytree", 2892.4, 76.7669, 13026.4, 14633.3},
    {"add_td", 2683.3, 138.3, 7229.1, 7277.6},
    {"distributed", 799.3, 9.4978, 105287.1, 111535.1},
    {"tdmodule", 596.2, 40.5425, 24665.5, 25691.1},
    {"tdmodule_dispatch", 809.9, 78.005, 12819.7, 13010},
    {"tdseq", 407.7, 48.3397, 20686.9, 22248.6},
    {"tdseq_dispatch", 334.1, 95.1994, 10504.3, 10037.4},
    {"instantiation_functorch", 6369.9, 2214.3, 451.6078, 495.9035},
    {"instantiation_td", 4976.4, 1687.1, 592.749, 612.6192},
    {"exec_functorch", 1520.1, 307.7, 3250.1, 3340.3},
    {"exec_td", 2737.1, 321.9, 3106.5, 3295},
    {"vmap_mlp_speed[True-True]", 16303.4, 2068.6, 483.4082, 495.99},
    {"vmap_mlp_speed[True-False]", 5871.5, 1113, 898.5097, 911.0957},
    {"vmap_mlp_speed[False-True]", 13781.6, 1833.4, 545.4367, 553.5525},
    {"vmap_mlp_speed[False-False]", 12007.9, 884.8, 1130.2, 1174.9},
}};

}  // namespace

BenchmarkRun referenceRun(ReferenceColumn column) {
  constexpr double kMicrosecond = 1e-6;
  const bool isAfter = column == ReferenceColumn::After;
  BenchmarkRun run{.title =
                       std::string(isAfter ? "tensordict pull request 543" : "tensordict before pull request 543") +
                       " (Python, 2023, from another machine)"};
  run.isPython = true;
  for (const Published& row : kPublished) {
    CaseResult& result = run.cases.emplace_back(CaseResult{std::string(kReferenceGroup) + "/" + std::string(row.name)});
    result.statedOps = isAfter ? row.opsPerSecond : row.opsPerSecondBefore;
    result.seconds = {isAfter ? row.meanMicroseconds * kMicrosecond : 1 / row.opsPerSecondBefore};
    if (isAfter) result.maxSeconds = row.maxMicroseconds * kMicrosecond;
  }
  return run;
}

std::string_view workOnlyPythonDoes(std::string_view fullName) {
  if (fullName == "tensordict/exec_td") return "Python also swaps parameters into a module and back";
  if (fullName.starts_with("tensordict/vmap_mlp_speed[")) return "Python batches through torch.vmap, and C++ loops";
  if (fullName == "tensordict/memmaptd_index_astensor") return "Python also changes each leaf's class";
  return {};
}

bool isReferenceCase(std::string_view name) { return std::ranges::count(kPublished, name, &Published::name) > 0; }

}  // namespace tdscope
