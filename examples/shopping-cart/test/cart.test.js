import assert from 'node:assert/strict';
import { test } from 'node:test';
import { discounted, subtotal } from '../src/cart.js';

test('the subtotal counts quantities', () => {
  assert.equal(subtotal([{ cents: 250, quantity: 4 }]), 1000);
});

test('a discount is a percentage', () => {
  assert.equal(discounted(999, 10), 899);
});
