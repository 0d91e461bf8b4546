// Reads of textures at given places, and a surface that is read and written.

extern "C" __global__ void sample(cudaTextureObject_t texture, int rank, const float* places, float2* out) {
    const float* at = places + 3 * threadIdx.x;
    if (rank == 1) out[threadIdx.x] = tex1D<float2>(texture, at[0]);
    if (rank == 2) tex2D(out + threadIdx.x, texture, at[0], at[1]);
    if (rank == 3) out[threadIdx.x] = tex3D<float2>(texture, at[0], at[1], at[2]);
}

extern "C" __global__ void fetch(cudaTextureObject_t texture, int* out) {
    out[threadIdx.x] = tex1Dfetch<int>(texture, int(threadIdx.x) - 1);
}

extern "C" __global__ void add_row_above(cudaSurfaceObject_t from, cudaSurfaceObject_t to) {
    const int x = 4 * threadIdx.x, y = threadIdx.y;
    const float above = surf2Dread<float>(from, x, y - 1, cudaBoundaryModeZero);
    surf2Dwrite(above + surf2Dread<float>(from, x + 4, y, cudaBoundaryModeClamp), to, x, y);
}
