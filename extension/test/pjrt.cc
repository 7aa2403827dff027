/* The test of a PJRT plugin: through the C API alone, compile a StableHLO function and run it on the first device. */

#include <array>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>

#include "xla/pjrt/c/pjrt_c_api.h"

extern "C" const PJRT_Api *GetPjrtApi();

/* Declares the arguments of the API's function `name`. */
#define ARGUMENTS(name, variable) \
    name##_Args variable = {}; \
    (variable).struct_size = name##_Args_STRUCT_SIZE
#define CALL(name, variable) Require(GetPjrtApi()->name(&(variable)), #name)

namespace
{

using Matrix = std::array<float, 4>; /* 2 x 2, by rows */

void Require(PJRT_Error *error, const char *call)
{
    if (!error)
        return;
    ARGUMENTS(PJRT_Error_Message, message);
    message.error = error;
    GetPjrtApi()->PJRT_Error_Message(&message);
    std::cerr << "error: " << call << ": " << std::string(message.message, message.message_size) << "\n";
    std::exit(1);
}

void Await(PJRT_Event *event)
{
    ARGUMENTS(PJRT_Event_Await, await);
    await.event = event;
    CALL(PJRT_Event_Await, await);
}

PJRT_LoadedExecutable *Compile(PJRT_Client *client)
{
    std::string code = R"(
func.func @main(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %square = stablehlo.multiply %a, %a : tensor<2x2xf32>
  %sum = stablehlo.add %square, %a : tensor<2x2xf32>
  return %sum : tensor<2x2xf32>
})";
    const std::string format = "mlir";
    /* A CompileOptionsProto whose field 3 holds one replica (field 4) and one partition (field 5). */
    const std::string options = "\x1a\x04\x20\x01\x28\x01";
    PJRT_Program program = {PJRT_Program_STRUCT_SIZE, nullptr, code.data(), code.size(), format.data(), format.size()};
    ARGUMENTS(PJRT_Client_Compile, compile);
    compile.client = client;
    compile.program = &program;
    compile.compile_options = options.data();
    compile.compile_options_size = options.size();
    CALL(PJRT_Client_Compile, compile);
    return compile.executable;
}

PJRT_Buffer *ToDevice(PJRT_Client *client, const Matrix &matrix)
{
    ARGUMENTS(PJRT_Client_AddressableDevices, devices);
    devices.client = client;
    CALL(PJRT_Client_AddressableDevices, devices);
    const int64_t dimensions[] = {2, 2};
    ARGUMENTS(PJRT_Client_BufferFromHostBuffer, copy);
    copy.client = client;
    copy.data = matrix.data();
    copy.type = PJRT_Buffer_Type_F32;
    copy.dims = dimensions;
    copy.num_dims = 2;
    copy.host_buffer_semantics = PJRT_HostBufferSemantics_kImmutableOnlyDuringCall;
    copy.device = devices.addressable_devices[0];
    CALL(PJRT_Client_BufferFromHostBuffer, copy);
    return copy.buffer;
}

Matrix Run(PJRT_LoadedExecutable *executable, PJRT_Buffer *argument)
{
    PJRT_ExecuteOptions options = {};
    options.struct_size = PJRT_ExecuteOptions_STRUCT_SIZE;
    PJRT_Buffer *result = nullptr;
    PJRT_Buffer *const *arguments = &argument;
    PJRT_Buffer **results = &result;
    ARGUMENTS(PJRT_LoadedExecutable_Execute, execute);
    execute.executable = executable;
    execute.options = &options;
    execute.argument_lists = &arguments;
    execute.num_devices = 1;
    execute.num_args = 1;
    execute.output_lists = &results;
    CALL(PJRT_LoadedExecutable_Execute, execute);

    Matrix matrix = {};
    ARGUMENTS(PJRT_Buffer_ToHostBuffer, copy);
    copy.src = result;
    copy.dst = matrix.data();
    copy.dst_size = sizeof matrix;
    CALL(PJRT_Buffer_ToHostBuffer, copy);
    Await(copy.event);
    return matrix;
}

} // namespace

int main()
{
    ARGUMENTS(PJRT_Plugin_Initialize, initialize);
    CALL(PJRT_Plugin_Initialize, initialize);
    ARGUMENTS(PJRT_Client_Create, create);
    CALL(PJRT_Client_Create, create);

    const Matrix found = Run(Compile(create.client), ToDevice(create.client, {3, 1, 4, 2}));
    const Matrix wanted = {12, 2, 20, 6};
    for (size_t i = 0; i < wanted.size(); i++) {
        if (found[i] == wanted[i])
            continue;
        std::cerr << "wrong answer: a * a + a gave " << found[i] << " in place of " << wanted[i] << "\n";
        return 1;
    }
    std::cout << "a * a + a is right\n";
    return 0;
}
